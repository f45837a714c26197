"""The closed classes of words that a paraphrase must keep: who, how many, whether, and when."""

from collections.abc import Iterable

NEGATORS = frozenset("not n't nt no never none nothing nobody neither nor without non".split())
NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "non-")

# Words on one line may stand in for each other; each line is a class of its own.
_CLASSES = """
not n't nt no
never
none nothing
nobody
neither nor
without
hardly scarcely barely
can ca
could
will 'll wo
shall
would 'd
should ought
may
might
perhaps maybe possibly
probably
must
i me my mine myself
we us our ours ourselves
you your yours yourself yourselves
he him his himself
she her hers herself
it its itself
they them their theirs themselves
everyone everybody
someone somebody
anyone anybody
everything
something
anything
everywhere
somewhere
anywhere
nowhere
all every each
some
any
both
either or
few
several
many much lot lots plenty numerous
most
more
less fewer
least
only just solely merely simply
always
usually normally generally typically
often frequently
sometimes occasionally
rarely seldom
who whom
whose
what
where
why
how
if whether
unless
although though
but yet however nevertheless nonetheless
when
above
below beneath
before prior
after following
until till
here
there
today
tomorrow
yesterday
tonight
"""
_NUMBERS = """
zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred
thousand million billion trillion hundreds thousands millions billions dozen dozens half quarter
twice first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
percent
"""
_UNITS = """
minute hour day week month year decade morning afternoon evening night mile yard inch metre meter
kilometre kilometer litre liter gram kilo pound dollar euro cent ounce ton tonne gallon acre century
centuries feet inches seconds
"""
_CLASS_OF = {
    **{word: line.split()[0] for line in _CLASSES.splitlines() for word in line.split()},
    **{word: word for word in _NUMBERS.split()},
    **{word + ending: word for word in _UNITS.split() for ending in ("", "s")},
}


def commitments(words: Iterable[str]) -> list[str]:
    """The classes of these folded words, sorted. A word with a digit is a class of its own."""
    found = (_CLASS_OF.get(w) or (w if any(map(str.isdigit, w)) else "") for w in words)
    return sorted(filter(None, found))
