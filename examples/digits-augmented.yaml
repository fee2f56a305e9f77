# A small search for a policy, and a study that waits for it. Needs no download and no GPU.
apiVersion: boss-operator.dev/v1alpha1
kind: AugSearch
metadata:
  name: digits-policy
spec:
  # The same test split as the study's, so that the search sees none of those images.
  dataset: {name: digits, trainSamples: 300, validation: 400, test: 0.2, imageSize: {height: 16, width: 16}}
  model: {name: convnet}
  training: {epochs: 8}
  runs: 2
  comparison: {seeds: 3}   # Trains with the policy and without it, to tell whether it helps.
  trials: {perRun: 3, initial: 2, parallel: 2}
  parameters:
    batchSize: {value: 32}
---
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata:
  name: digits-augmented
spec:
  dataset: {name: digits, validation: 0.2, test: 0.2, imageSize: {height: 16, width: 16}}
  model: {name: convnet}
  training:
    epochs: 5
    augmentation:
      policy: {augSearch: digits-policy}
  trials: {total: 3, warmup: 2, parallel: 2}
  distillation: {topK: 2}
  parameters:
    learningRate: {min: 0.01, max: 0.05, scale: Log}
    momentum: {value: 0.8}
