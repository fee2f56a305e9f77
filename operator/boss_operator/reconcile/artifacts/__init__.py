"""The files of a study in the store: prepared data, checkpoints and the export."""
