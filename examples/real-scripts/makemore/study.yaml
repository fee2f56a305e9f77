# For karpathy/makemore at 988aa59. It loads the weights in its folder, and counts steps from 0.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: makemore}
spec:
  script:
    command: [python, makemore.py, --input-file=names.txt, "--work-dir={dir}",
              "--max-steps={steps}", "--learning-rate={lr}", "--weight-decay={decay}"]
    steps: {perEpoch: 500, plus: 1}   # it scores at step 500, which is its 501st
    score: 'test loss: (\S+)'
    checkpoint: model.pt
    warmStart: {copyTo: model.pt, args: [--resume]}
    resume: {ifExists: model.pt, args: [--resume]}
  metric: {name: test_loss, goal: Minimize}
  parameters:
    lr: {min: 2e-4, max: 5e-3, scale: Log}
    decay: {min: 1e-3, max: 0.1, scale: Log}
  budget: {epochs: 60}
