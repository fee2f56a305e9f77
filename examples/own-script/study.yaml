# Tunes train.py without changing it. For a cluster, build the Dockerfile beside it as own-script:1.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: own-script}
spec:
  script:
    image: own-script:1
    command: [python, train.py, "--solver={solver}", "--lr={lr}", "--momentum={momentum}",
              "--width={width}", "--epochs={epochs}", "--seed={seed}", "--init-from={student}",
              "--out={dir}"]
    checkpoint: best.pkl
  metric: {name: val_acc, goal: Maximize}
  training: {epochs: 10}
  parameters:
    solver: {choices: [sgd, adam]}
    lr: {min: 1e-4, max: 0.1, scale: Log}
    momentum: {min: 0.5, max: 0.95, step: 0.05, when: {solver: [sgd]}}
    width: {values: [16, 32, 64], shapesNetwork: true}
  trials:
    total: 10
    warmup: 4
    parallel: 2
    first: [{solver: adam, lr: 1e-3, width: 64}]
  resources: {}
