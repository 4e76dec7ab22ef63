"""The numbers of recall that are set by hand. The fitted ones are in `weights.json`."""

# What a term of the query counts for, beside an ordinary one.
FRAMING_TERM = 0.25
COMMON_TERM = 0.6
DATE_TERM = 0.5
PASTED_TERM = 0.3
EARLIER_PROMPT_TERM = 0.6

QUERY_TERMS = 200
SEARCHED_TERMS = 32  # the most telling of them
FOLLOW_UP_TERMS = 3

# BM25: how fast repeats stop counting, and how much length counts against a text.
PASSAGE_K1, PASSAGE_B = 0.9, 0.4
TURN_K1, TURN_B = 1.2, 0.75
MEAN_PRIOR = 30  # passages; in a store much smaller, the mean vector is mostly the answer itself

CANDIDATE_TURNS = 40
TURNS_WITH_NEIGHBOURS = 8
RARITY_PRIOR = 20
UNSTRESSED = 0.15
QUICK_COSINE = 2.0
QUICK_USER = 0.35
QUICK_PERIOD = 0.5
LATER_PASSAGES = 6
LATER_PASSAGE = -2.0

# Standing, in the units of the fitted score.
CONFIDENCE = 5.0
STRENGTH = 0.3
DISMISSAL = -0.15
SCORE_MIDDLE, SCORE_SPREAD = 6.0, 3.0

GATE = 0.5
SEARCH_GATE = 0.15
GATE_LOOKS_AT = 3
MARGIN = 6.0
POINTERS = 2

# The block, in tokens.
SHORTEST_EXCERPT = 30
ROOM_FOR_AN_ITEM = 60
BEST_ITEM_SHARE = 1.5
SPARE = 4
EARLIER_PROMPT_TERMS = 12
DEAD_ROWS = 1.2
