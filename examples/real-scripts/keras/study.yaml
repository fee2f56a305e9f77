# The script reads a YAML file and prints nothing. Its BackupAndRestore callback resumes by itself.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: keras}
spec:
  script:
    command: [python, train.py, "--config={dir}/config.yml"]
    files:
      config.yml: |
        out_dir: {dir}
        epochs: {epochs}
        learning_rate: {lr}
        dropout: {dropout}
        init_weights: {student}
    scoreFile: {path: history.csv}
    checkpoint: model-*.keras
  metric: {name: val_loss, goal: Minimize}
  parameters:
    lr: {min: 3e-4, max: 1e-2, scale: Log}
    dropout: {min: 0, max: 0.5}
  budget: {epochs: 60}
