# A reward program as postfix instructions, so that a new candidate needs no compilation.

cimport cython
from libc.math cimport INFINITY, NAN, fabs, fmod, frexp, sqrt

cdef enum:
    MAX_INSTRUCTIONS = 256
    MAX_SIGNALS = 256

cdef enum Operation:  # by the number of operands, and in the order of OPERATIONS
    OP_NUMBER, OP_SIGNAL
    OP_NEG, OP_NOT, OP_ABS, OP_SQRT, OP_EXP, OP_LOG, OP_TANH, OP_SIN, OP_COS
    OP_ADD, OP_SUB, OP_MUL, OP_DIV, OP_POW, OP_MIN, OP_MAX
    OP_LT, OP_LE, OP_GT, OP_GE, OP_EQ, OP_NE, OP_AND, OP_OR
    OP_IF

cdef tuple OPERATIONS = tuple(
    "number signal neg not abs sqrt exp log tanh sin cos "
    "+ - * / ** min max < <= > >= == != and or if".split()
)

cdef double BONUS_LIMIT = 1e30  # from which a value counts as 0, so that float32 can hold any
cdef double FULL_TURN = 6.283185307179586
MAX_BONUS = BONUS_LIMIT


cdef struct Instruction:
    Operation operation
    int signal
    double number


cdef struct Instructions:
    int count
    int n_signals
    Instruction each[MAX_INSTRUCTIONS]


cdef inline double wide_log(double x) noexcept nogil:
    cdef int exponent
    if not 0 < x < INFINITY:
        return -INFINITY if x == 0 else x if x > 0 else NAN
    if 1e-30 < x < 1e30:
        return log(<float>x)
    x = frexp(x, &exponent)
    return log(<float>x) + exponent * 0.6931471805599453


cdef inline double whole_power(double base, double exponent) noexcept nogil:
    cdef double power = 1
    for _ in range(<int>fabs(exponent) if fabs(exponent) <= 64 else 0):
        power *= base
    return 1 / power if exponent < 0 else power


cdef inline double apply_to_one(Operation operation, double x) noexcept nogil:
    """The elementary functions are our own, in float32, since libm's differ between machines."""
    if operation == OP_NEG:
        return -x
    if operation == OP_NOT:
        return x == 0
    if operation == OP_ABS:
        return fabs(x)
    if operation == OP_SQRT or x != x:
        return sqrt(x)
    if operation == OP_EXP:
        return INFINITY if x > 86 else 0 if x < -86 else exp(<float>x)
    if operation == OP_LOG:
        return wide_log(x)
    if operation == OP_TANH:
        return tanh(<float>min(max(x, -20.0), 20.0))
    if fabs(x) == INFINITY:
        return NAN
    return sin(<float>(fmod(x, FULL_TURN) + (FULL_TURN / 4 if operation == OP_COS else 0)))


cdef inline double apply_to_two(Operation operation, double a, double b) noexcept nogil:
    if operation == OP_ADD:
        return a + b
    if operation == OP_SUB:
        return a - b
    if operation == OP_MUL:
        return a * b
    if operation == OP_DIV:
        return a / b
    if operation == OP_POW:
        return whole_power(a, b)
    if operation == OP_MIN:
        return a if a < b or a != a else b
    if operation == OP_MAX:
        return a if a > b or a != a else b
    if operation == OP_LT:
        return a < b
    if operation == OP_LE:
        return a <= b
    if operation == OP_GT:
        return a > b
    if operation == OP_GE:
        return a >= b
    if operation == OP_EQ:
        return a == b
    if operation == OP_NE:
        return a != b
    return b if (a != 0) == (operation == OP_AND) else a


cdef double run_program(const Instructions* program, const double* signals) noexcept nogil:
    cdef double[MAX_INSTRUCTIONS] stack
    cdef const Instruction* it
    cdef int top = -1, at
    for at in range(program.count):
        it = &program.each[at]
        if it.operation <= OP_SIGNAL:
            top += 1
            stack[top] = signals[it.signal] if it.operation == OP_SIGNAL else it.number
        elif it.operation < OP_ADD:
            stack[top] = apply_to_one(it.operation, stack[top])
        elif it.operation < OP_IF:
            top -= 1
            stack[top] = apply_to_two(it.operation, stack[top], stack[top + 1])
        else:
            top -= 2
            stack[top] = stack[top + 1] if stack[top] != 0 else stack[top + 2]
    return stack[0] + 0.0 if fabs(stack[0]) < BONUS_LIMIT else 0


@cython.final
cdef class Bytecode:
    cdef Instructions program
    cdef tuple signals, number_types

    def __cinit__(self, list postfix not None, tuple signals not None, tuple number_types not None):
        cdef Instruction* it
        cdef int depth = 0
        if len(postfix) > MAX_INSTRUCTIONS or len(signals) > MAX_SIGNALS:
            raise ValueError("the program has too many instructions or signals")
        self.signals, self.number_types = signals, number_types
        self.program.n_signals = len(signals)
        for name, operand in postfix:
            it = &self.program.each[self.program.count]
            it.operation = <Operation><int>OPERATIONS.index(name)
            it.signal = signals.index(operand) if it.operation == OP_SIGNAL else 0
            it.number = operand if it.operation == OP_NUMBER else 0
            depth -= (it.operation > OP_SIGNAL) + (it.operation >= OP_ADD) + (it.operation == OP_IF)
            if depth < 0:
                raise ValueError(f"the operation {name} lacks an operand")
            depth += 1
            self.program.count += 1
        if depth != 1:
            raise ValueError("a program must leave one value")

    def of_numbers(self, dict given not None):
        cdef double[MAX_SIGNALS] values
        cdef int at
        if len(given) != self.program.n_signals:
            return None
        for at in range(self.program.n_signals):
            value = given.get(self.signals[at])
            if not (type(value) is float or isinstance(value, self.number_types)):
                return None
            values[at] = value
        return run_program(&self.program, values)

    def of_rows(self, const double[:, ::1] rows not None, double[::1] values not None):
        cdef Py_ssize_t at
        if (rows.shape[0], rows.shape[1]) != (values.shape[0], self.program.n_signals):
            raise ValueError("there must be a row of all the signals for each value")
        with nogil:
            for at in range(rows.shape[0]):
                values[at] = run_program(&self.program, &rows[at, 0])
