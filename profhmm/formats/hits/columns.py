"""The header of our table of hits. `table` writes its rows."""

_COLUMNS = (
    "target profile accession score evalue bias domain domain_score c_evalue i_evalue hmm_from "
    "hmm_to ali_from ali_to env_from env_to strand domains domain_bias accuracy target_length "
    "profile_length included threshold target_description profile_description"
)
_ALIGNMENT_COLUMNS = "profile_alignment target_alignment confidence"


def table_header(alignments: bool = False) -> str:
    return "\t".join(f"{_COLUMNS} {_ALIGNMENT_COLUMNS * alignments}".split()) + "\n"
