# BO-Aug's search on CIFAR-10: 8 runs of 100 policies, each evaluated by 120 epochs of WRN-40-2.
# Confirmation and comparison are not in the paper, and add 81 trials to its 800.
apiVersion: boss-operator.dev/v1alpha1
kind: AugSearch
metadata:
  name: cifar10
spec:
  dataset: {name: cifar10, trainSamples: 4000, validation: 800}
  model: {name: wrn-40-2}
  training:
    augmentation: {cropPadding: 4, flip: true, cutout: 16}
  confirmation: {leaders: 3, seeds: 3}
  comparison: {seeds: 3}
