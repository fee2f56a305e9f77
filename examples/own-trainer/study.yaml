# A study with a custom trainer. Run it with: boss run examples/own-trainer/study.yaml
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: own-trainer}
spec:
  trainer:
    image: own-trainer:1   # in a cluster: docker build -t own-trainer:1 examples/own-trainer
    command: [python, train.py]
  resources: {}            # no GPU
  dataset: {name: digits, validation: 0.2, test: 0.2}
  model: {name: softmax}
  metric: {name: error, goal: Minimize}
  training: {epochs: 20}
  trials: {total: 8, warmup: 4, parallel: 2}
  distillation: {topK: 3}
  parameters:
    stepSize: {min: 0.1, max: 1, scale: Log}
    l2: {min: 1e-6, max: 1e-3, scale: Log}
