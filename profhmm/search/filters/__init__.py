"""The filters, which pass on few of the pairs of a profile and a target. `cascade` runs them."""
