# Finds the nuclei in microscope images, on two CPU cores. It needs pip install ".[monai]", and
# images with masks in the folder nuclei/ beside this file. See docs/guides/segmentation.md.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: nuclei}
spec:
  task: InstanceSegmentation
  dataset: {uri: nuclei}
  model: {name: hovernet-small, patch: {size: 96}}
  metric: {name: pq}
  training:
    epochs: 3
    optimizer: {name: adamw}
    schedule: {interval: Step}
    augmentation: {flip: true}
  trials: {total: 6, warmup: 2, parallel: 2}
  distillation: {topK: 2}
  parameters:
    learningRate: {min: 2e-3, max: 2e-2, scale: Log}
    batchSize: {values: [8, 16]}
    alpha: {min: 0.5, max: 1}
