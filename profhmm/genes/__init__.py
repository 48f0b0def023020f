"""Gene-finder HMMs. The modules here serve both `prokaryotes` and `eukaryotes`."""
