"""Any discrete HMM: forward, backward, Viterbi, sampling and Baum-Welch."""
