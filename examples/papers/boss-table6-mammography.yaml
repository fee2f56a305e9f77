# BOSS, table 6: mammograms. Export CMMD as PNG files with an index, and set dataset.uri.
# The paper gives no epochs, batch sizes, initial weights or strengths, so these are guesses.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cmmd-baseline}
spec:
  dataset:
    uri: s3://datasets/cmmd
    index: {path: labels.csv, label: cancer, group: patient}
    validation: 0.3
    test: 0
    imageSize: {height: 1920, width: 1280}
  model: {name: torchvision/resnet34.IMAGENET1K_V1}
  metric: {name: auc}
  training:
    fineTuning: false
    epochs: 50
    microBatchSize: 8
    augmentation:
      cropPadding: 128
      flip: true
      policy:
        subPolicies:
        - - {op: Rotate, probability: 0.5, magnitude: 5}
          - {op: Brightness, probability: 0.5, magnitude: 6}
        - - {op: ShearX, probability: 0.5, magnitude: 3}
          - {op: Contrast, probability: 0.5, magnitude: 4}
        - - {op: ShearY, probability: 0.5, magnitude: 3}
          - {op: Brightness, probability: 0.5, magnitude: 4}
        - - {op: Rotate, probability: 0.5, magnitude: 3}
          - {op: Contrast, probability: 0.5, magnitude: 6}
  trials: {total: 1}
  parameters:
    learningRate: {value: 0.01}
    momentum: {value: 0.9}
    weightDecay: {value: 5e-4}
    batchSize: {value: 16}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cmmd-bo}
spec:
  dataset:
    uri: s3://datasets/cmmd
    index: {path: labels.csv, label: cancer, group: patient}
    validation: 0.3
    test: 0
    imageSize: {height: 1920, width: 1280}
  model: {name: torchvision/resnet34.IMAGENET1K_V1}
  metric: {name: auc}
  training:
    fineTuning: false
    epochs: 50
    microBatchSize: 8
    augmentation:
      cropPadding: 128
      flip: true
      policy:
        subPolicies:
        - - {op: Rotate, probability: 0.5, magnitude: 5}
          - {op: Brightness, probability: 0.5, magnitude: 6}
        - - {op: ShearX, probability: 0.5, magnitude: 3}
          - {op: Contrast, probability: 0.5, magnitude: 4}
        - - {op: ShearY, probability: 0.5, magnitude: 3}
          - {op: Brightness, probability: 0.5, magnitude: 4}
        - - {op: Rotate, probability: 0.5, magnitude: 3}
          - {op: Contrast, probability: 0.5, magnitude: 6}
  parameters: {batchSize: {min: 8, max: 32}}
  sampler: {options: {multivariate: false, constantLiar: false}}
  distillation: {enabled: false}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: cmmd-boss}
spec:
  dataset:
    uri: s3://datasets/cmmd
    index: {path: labels.csv, label: cancer, group: patient}
    validation: 0.3
    test: 0
    imageSize: {height: 1920, width: 1280}
  model: {name: torchvision/resnet34.IMAGENET1K_V1}
  metric: {name: auc}
  training:
    fineTuning: false
    epochs: 50
    microBatchSize: 8
    augmentation:
      cropPadding: 128
      flip: true
      policy:
        subPolicies:
        - - {op: Rotate, probability: 0.5, magnitude: 5}
          - {op: Brightness, probability: 0.5, magnitude: 6}
        - - {op: ShearX, probability: 0.5, magnitude: 3}
          - {op: Contrast, probability: 0.5, magnitude: 4}
        - - {op: ShearY, probability: 0.5, magnitude: 3}
          - {op: Brightness, probability: 0.5, magnitude: 4}
        - - {op: Rotate, probability: 0.5, magnitude: 3}
          - {op: Contrast, probability: 0.5, magnitude: 6}
  parameters: {batchSize: {min: 8, max: 32}}
  sampler: {options: {multivariate: false, constantLiar: false}}
