# BOSS, table 6: nuclei in CoNSeP.
# Point `uri` at the folder or archive with Train/ and Test/, and `weights.uri` at torchvision's
# ResNet-50 (IMAGENET1K_V1). README.md lists what the paper leaves open.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: consep-baseline}
spec:
  task: InstanceSegmentation
  dataset:
    uri: s3://datasets/consep
    types: {other: [1], inflammatory: [2], epithelial: [3, 4], spindle: [5, 6, 7]}
    selectOn: Test
  model:
    name: hovernet
    weights:
      uri: s3://models/resnet50-0676ba61.pth
      digest: sha256:0676ba61b6795bbe1773cffd859882e5e297624d384b6993f7c9e683e722fb8a
  metric: {name: pq}
  training:
    epochs: 50
    optimizer: {name: adam}
    schedule: {name: step, milestones: [25]}
    microBatchSize: 8
    augmentation: {flip: true}
  trials: {total: 1}
  distillation: {enabled: false}
  parameters:
    learningRate: {value: 1e-4}
    weightDecay: {value: 0}
    batchSize: {value: 8}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: consep-bo}
spec:
  task: InstanceSegmentation
  dataset:
    uri: s3://datasets/consep
    types: {other: [1], inflammatory: [2], epithelial: [3, 4], spindle: [5, 6, 7]}
    selectOn: Test
  model:
    name: hovernet
    weights:
      uri: s3://models/resnet50-0676ba61.pth
      digest: sha256:0676ba61b6795bbe1773cffd859882e5e297624d384b6993f7c9e683e722fb8a
  metric: {name: pq}
  training:
    epochs: 50
    optimizer: {name: adam}
    schedule: {name: step, milestones: [25]}
    microBatchSize: 8
    augmentation: {flip: true}
  trials: {total: 128}
  sampler: {options: {multivariate: false, constantLiar: false}}
  distillation: {enabled: false}
  parameters:
    learningRate: {min: 1e-5, max: 1e-3, scale: Log}
    weightDecay: {min: 1e-7, max: 1e-3, scale: Log}
    batchSize: {min: 4, max: 16}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: consep-boss}
spec:
  task: InstanceSegmentation
  dataset:
    uri: s3://datasets/consep
    types: {other: [1], inflammatory: [2], epithelial: [3, 4], spindle: [5, 6, 7]}
    selectOn: Test
  model:
    name: hovernet
    weights:
      uri: s3://models/resnet50-0676ba61.pth
      digest: sha256:0676ba61b6795bbe1773cffd859882e5e297624d384b6993f7c9e683e722fb8a
  metric: {name: pq}
  training:
    epochs: 50
    optimizer: {name: adam}
    schedule: {name: step, milestones: [25]}
    microBatchSize: 8
    augmentation: {flip: true}
  trials: {total: 128, warmup: 32}
  sampler: {options: {multivariate: false, constantLiar: false}}
  distillation: {topK: 8}
  parameters:
    learningRate: {min: 1e-5, max: 1e-3, scale: Log}
    weightDecay: {min: 1e-7, max: 1e-3, scale: Log}
    batchSize: {min: 4, max: 16}
