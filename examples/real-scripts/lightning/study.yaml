# No warm starts: --ckpt_path would restore the old settings and a cosine that has reached 0.
# The budget trains the promising settings again from scratch, for longer.
apiVersion: boss-operator.dev/v1alpha1
kind: BossStudy
metadata: {name: lightning}
spec:
  script:
    command: [python, train.py, fit, --trainer.logger=CSVLogger, "--trainer.logger.save_dir={dir}",
              "--trainer.max_epochs={epochs}", "--model.lr={lr}", "--model.dropout={dropout}"]
    scoreFile: {path: lightning_logs/version_*/metrics.csv}
    checkpoint: lightning_logs/version_*/checkpoints/*.ckpt
    resume:
      ifExists: lightning_logs/version_*/checkpoints/*.ckpt
      args: ["--ckpt_path={dir}/lightning_logs/version_*/checkpoints/*.ckpt"]
  metric: {name: val_loss, goal: Minimize}
  parameters:
    lr: {min: 1e-3, max: 3e-2, scale: Log}
    dropout: {min: 0, max: 0.5}
  budget: {epochs: 120}
