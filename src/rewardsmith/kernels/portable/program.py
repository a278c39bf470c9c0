"""The layout of what a GPU is sent: a descriptor for each episode, then the networks' programs.

Everything is a 32-bit word. A small network that only sums has a *dense* program, which a thread
keeps in registers. It has the rows of its block, each with a bias, a response, a kind, and a weight
for every input and then every hidden row that a dense program may have. A missing weight is NaN.

Any other has a *sparse* program: the arrays of its block of width 1, in the order first (with one
more entry, so that it holds last too), kind, bias, response, source, place and weight.
"""

DESCRIPTOR_PROGRAM = 0  # where the program begins
DESCRIPTOR_HIDDEN = 1  # its number of hidden rows
DESCRIPTOR_VARIANT = 2
DESCRIPTOR_SEED = 3  # the low word, then the high one
DESCRIPTOR_WORDS = 5

ROW_BIAS = 0
ROW_RESPONSE = 1
ROW_KIND = 2
ROW_WEIGHTS = 3
