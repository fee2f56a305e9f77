"""Linear probes: heads that are fitted on the features of a frozen, pretrained network."""
