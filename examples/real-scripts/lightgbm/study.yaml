# A warm start adds trees. The script saves only at its end, so an interrupted trial starts over.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: lightgbm}
spec:
  script:
    command: [python, train.py, "--output={dir}/model.txt", "--init-model={student}",
              "--rounds={steps}", "--learning-rate={lr}", "--num-leaves={leaves}"]
    steps: {perEpoch: 5}
    score: 'valid''s multi_logloss: (\S+)'
    checkpoint: model.txt
  metric: {name: multi_logloss, goal: Minimize}
  parameters:
    lr: {min: 0.02, max: 0.2, scale: Log}
    leaves: {min: 4, max: 64, scale: Log, type: Integer}
  budget: {epochs: 40}
