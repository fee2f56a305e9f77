"""The programs that the Helm chart runs beside the operator."""
