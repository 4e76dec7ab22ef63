"""The numbers of recall that are set by hand. The fitted ones are in `weights.json`.

Points are the unit of the fitted ranking: a full match is about eight ahead of no match.
"""

# What a term of the query counts for, beside an ordinary one.
FRAMING_TERM = 0.25
COMMON_TERM = 0.6
DATE_TERM = 0.5
PASTED_TERM = 0.3
EARLIER_PROMPT_TERM = 0.6

QUERY_TERMS = 200
SEARCHED_TERMS = 32  # the most telling of them
FOLLOW_UP_TERMS = 3  # a prompt with more stands alone
EARLIER_PROMPT_TERMS = 12

# BM25: how fast repeats stop counting, and how much length counts against a text.
PASSAGE_K1, PASSAGE_B = 0.9, 0.4
TURN_K1, TURN_B = 1.2, 0.75
RARITY_PRIOR = 20  # passages
CHATTY_LENGTH = 50  # terms in a turn

# Vectors.
MEAN_PRIOR = 30  # passages; in a store much smaller, the mean vector is mostly the answer itself
UNSTRESSED = 0.15  # the weight of a query's token beyond that of its rarity, which is at most 1
SMALLEST_SPREAD = 0.035  # of cosines; less is noise
GUESSED_COSINE = 0.6  # for a passage without a vector that has every term

# Choosing candidates, beside the best BM25 score of 1.
QUICK_COSINE = 2.0
QUICK_USER = 0.35
QUICK_PERIOD = 0.5
QUICK_RECAP = 2.0
CANDIDATE_TURNS = 40
CANDIDATES_PER_ITEM = 4
TURNS_WITH_NEIGHBOURS = 8
LATER_PASSAGES = 6

# Points.
LATER_PASSAGE = -2.0  # for any but the best of its turn
TRUST = 4.0  # per unit of confidence above the neutral
DOUBT = 12.0  # and below it
DISMISSAL = -0.4  # times their logarithm
STRENGTH = 0.6  # likewise
SCORE_MIDDLE, SCORE_SPREAD = 8.0, 7.0  # how points map onto 0 to 1

# The gate, whose value is a probability.
GATE = 0.3
SEARCH_GATE = 0.15
GATE_LOOKS_AT = 3  # candidates
BEYOND_DOUBT = 0.9
RARE_HOLDERS, RARE_SHARE = 3, 0.001  # a rare term is in at most so many passages, plus this share of all
JUDGED_LENGTHS = (5, 50)  # terms; a passage outside counts as the nearest length inside
MOST_ON_TOPIC = 0.2

# Whether a prompt calls for memory. That is a probability too, and is held to the same threshold.
WELL_FILLED = 500  # memories; a store of more has something like any prompt
LOOKS_ALIKE = 0.6  # of the best BM25
SAME_PROBLEM = 0.6  # the share of the query that an earlier report of a failure holds
NEEDED_BEYOND_DOUBT = 0.55
SURELY_NEEDED = 0.5  # with less, a block is kept short
ITEMS_IN_DOUBT = 2
NAMED_SHARE = 0.6  # of a prompt that asks nothing, which a memory must hold
SHORT_STATEMENT = 20  # terms; in so few, one of its rare words is enough
NOTEBOOK = 10  # notes; from so many on, the record speaks only where it is surely needed

# What may follow the best match.
TOUCHING_SHARE = 0.3  # of the query, for everyday words
TOUCHING_QUESTION = 0.6  # of the best turn's BM25
TOUCHING_COSINE = 0.3
TOUCHING_BEST = 0.65  # of the best cosine
FOLLOWING = 0.3  # of the gate's value for the best
FOLLOWING_HALVES_AT = 100  # memories
MARGIN = 1.0  # points
MARGIN_BY_SIZE = 1.7  # more for each tenfold of memories
RELEVANT_SLACK = 3.0  # more for one that would pass the gate alone
SEARCH_SLACK = 3.0
POINTERS = 2  # so many of the best are followed to their answers
FIX_TERMS = 3  # a reply with fewer terms of its own fixes nothing
CORRECTED = 8  # so many of the best are checked for a later objection or update

# When the later of two memories goes first.
REORDERED = 5
SAME_ANSWER_MARGIN = 2.5  # points
SAME_ANSWER_SHARE = 0.7  # of what the earlier one matches
LOOK_ALIKE = 0.3  # the share of their terms that two have in common
SAME_STANDING = 0.05  # points

# The block, in tokens.
SHORTEST_EXCERPT = 30
TERSE_ITEM, CROWDED = 60, 100  # on average, where the prompt does not ask and the store has so many memories
ROOM_FOR_AN_ITEM = 60
BEST_ITEM_SHARE = 1.5  # beside 1 for each of the others
