"""From scored hits to ranked results: `findings`, `outcome`, `ranking`, `pages`, `hits`."""
