# From a network's outputs to the numbers that make up an action in a Gymnasium space.

cimport cython
from libc.limits cimport INT_MAX
from libc.math cimport fmax, fmin, rint


cdef struct ActionRule:
    int n_choices  # the outputs of which the highest wins, or 0 for one that is stretched
    double start  # the first choice, or what an output of 0 gives
    double span
    double low
    double high
    bint is_whole


cdef void apply_rules(
    const ActionRule* rules, int n_rules, const cython.floating* outputs, double* numbers
) noexcept nogil:
    cdef const ActionRule* rule
    cdef int at, choice, best
    cdef double number
    for at in range(n_rules):
        rule = rules + at
        if rule.n_choices:
            best = 0
            for choice in range(1, rule.n_choices):
                best = choice if outputs[choice] > outputs[best] else best
            numbers[at] = rule.start + best
        else:
            number = fmin(fmax(rule.start + outputs[0] * rule.span, rule.low), rule.high)
            numbers[at] = rint(number) if rule.is_whole else number
        outputs += max(rule.n_choices, 1)


@cython.final
cdef class ActionRules:
    """One rule for each number of an action. They take the outputs in order."""

    cdef Arena arena
    cdef ActionRule* rules
    cdef int n_rules
    cdef readonly int n_outputs
    cdef double* outputs
    cdef double* numbers

    def __cinit__(self, list rules not None):
        cdef int at
        self.n_rules = len(rules)
        self.rules = <ActionRule*>take(&self.arena, self.n_rules, sizeof(ActionRule))
        for at, rule in enumerate(tuple(rules)):
            self.rules[at] = rule
            if not 0 <= self.rules[at].n_choices < INT_MAX - self.n_outputs:
                raise ValueError(f"a network cannot choose among {rule['n_choices']:,} actions")
            self.n_outputs += max(self.rules[at].n_choices, 1)
        self.outputs = <double*>take(&self.arena, self.n_outputs, sizeof(double))
        self.numbers = <double*>take(&self.arena, self.n_rules, sizeof(double))

    def __dealloc__(self):
        release(&self.arena)

    def apply(self, outputs):
        """Return the numbers, as a list, for one sequence of outputs."""
        cdef int at
        if len(outputs) != self.n_outputs:
            raise ValueError(f"outputs has {len(outputs)} values; the rules take {self.n_outputs}")
        for at in range(self.n_outputs):
            with cython.boundscheck(True):
                self.outputs[at] = outputs[at]
        apply_rules(self.rules, self.n_rules, <const double*>self.outputs, self.numbers)
        return [self.numbers[at] for at in range(self.n_rules)]

    def apply_to_rows(self, const float[:, ::1] outputs, double[:, ::1] numbers):
        cdef Py_ssize_t row
        if (outputs.shape[0], outputs.shape[1], numbers.shape[1]) != (
            numbers.shape[0], self.n_outputs, self.n_rules
        ):
            raise ValueError("the outputs or numbers do not fit the rules")
        for row in range(outputs.shape[0]):
            apply_rules(self.rules, self.n_rules, &outputs[row, 0], &numbers[row, 0])
