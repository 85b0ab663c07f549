# Chooses the instruction sets whose kernels are built, and the flags of each.
