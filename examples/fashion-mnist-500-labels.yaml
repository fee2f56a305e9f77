# Semi-supervised training on 500 labelled images and 9,500 unlabelled ones.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: fashion-mnist-500-labels}
spec:
  task: SemiSupervised
  dataset: {name: fashion-mnist, trainSamples: 10000, labeledSamples: 500, validation: 1000}
  model: {name: convnet}
  training:
    epochs: 12
    labeledShare: 0.5  # at the default, this small network reinforces its own mistakes
    augmentation: {cropPadding: 2, flip: true}
  parameters:
    learningRate: {min: 0.01, max: 0.1, scale: Log}
    momentum: {value: 0.9}
    batchSize: {value: 100}
  trials: {total: 4, warmup: 2, parallel: 2}
