"""From a pair that passed the filters to aligned domains. `envelopes` runs the steps."""
