"""What is measured about each candidate. A feature's name starts with the signal that it belongs to."""

import math

import numpy as np

from harkback.recall import traits
from harkback.recall.candidates import Candidates
from harkback.recall.table import Array, best_by_group
from harkback.text.terms import RESERVED_IDS

Features = dict[str, Array]


def measure(found: Candidates) -> Features:
    index, query, kw, rows = found.index, found.query, found.keywords, found.rows
    threads = index.threads
    turn_of, turns = threads.rows["turn"], threads.turns
    turn = turn_of[rows]
    before, after = turns["previous"][turn], turns["next"][turn]
    around = np.stack((turn, before, turns["previous"][before], after, turns["next"][after]))
    session = threads.rows["session"][rows]
    tb, tc, tl = kw.of_groups(turn_of, around, len(turns))
    sb, sc, sl = kw.of_groups(threads.rows["session"], session, threads.session_count)
    tb = tb / max(tb.max(), 1e-9)
    user = index.rows["user"][rows]
    tr = index.rows["traits"][rows]
    length = index.rows["length"][rows]
    short = 1 / (1 + (np.maximum(tl[:4].max(axis=0), 1) / 50) ** 2)
    asking = np.zeros(len(turns), bool)
    asking[turn_of[((index.rows["traits"] & traits.ENDS_ASKING) > 0) & index.rows["alive"]]] = True
    total = kw.worth.sum()
    share = kw.worth / total
    known = share * (kw.holders > 0)
    kshare = known / max(known.sum(), 1e-9)
    Q = len(kw.terms)
    seq = index.sequences(rows)
    sizes = index.rows["size"][rows]
    owner = np.repeat(np.arange(len(rows)), sizes)
    place = kw.places(seq)
    is_mark = seq < RESERVED_IDS
    sent = np.cumsum(is_mark) - is_mark
    marks = seq[is_mark]
    insent = np.zeros((len(marks), Q + 1), bool)
    insent[sent, place] = True
    scov = (insent[:, :Q] * kshare).sum(axis=1)
    sown = owner[is_mark]
    held = np.zeros((len(rows), Q + 1), bool)
    held[owner, place] = True
    held = held[:, :Q]
    pair = np.zeros((len(rows), Q + 1), bool)
    adj = (np.abs(place[1:] - place[:-1]) == 1) & (place[1:] < Q) & (place[:-1] < Q)
    pair[owner[1:][adj], place[1:][adj]] = True
    pair[owner[1:][adj], place[:-1][adj]] = True
    pair = pair[:, :Q]
    first = np.append(place, Q)[np.cumsum(sizes) - sizes]
    C = len(rows)
    best = max(float(kw.scores.max()), 1e-9)
    pb = kw.scores[rows] / best
    cover = (held * kshare).sum(axis=1)
    extra = lambda k: ((tc[k] > 0) & ~(tc[0] > 0)) @ kshare
    per = found.in_period(rows)
    f = {
        "keywords.passage": pb,
        "keywords.turn": tb[0],
        "keywords.coverage": cover,
        "keywords.turn_coverage": (tc[0] > 0) @ kshare,
        "keywords.sentence": best_by_group(sown, scov, C),
        "keywords.statement": best_by_group(sown, scov * (marks & traits.ASKING == 0), C),
        "keywords.own_statement": best_by_group(sown, scov * (marks & traits.PERSONAL > 0), C) * user,
        "keywords.phrase": pair @ kshare,
        "keywords.opening": (first < Q) * 1.0,
        "keywords.opening_short": (first < Q) * short,
        "context.session": sb / max(sb.max(), 1e-9),
        "context.session_coverage": (sc > 0) @ kshare,
        "context.question": tb[1] * asking[before],
        "context.question_short": tb[1] * asking[before] * short,
        "context.before": tb[1],
        "context.before_short": tb[1] * short,
        "context.two_before": tb[2],
        "context.two_before_short": tb[2] * short,
        "context.after": tb[3],
        "context.after_short": tb[3] * short,
        "context.two_after": tb[4],
        "context.two_after_short": tb[4] * short,
        "context.window": ((tc[:4] > 0).any(axis=0) @ kshare),
        "context.window_short": ((tc[:4] > 0).any(axis=0) @ kshare) * short,
        "context.completes": extra(1) * short,
        "speaker.user": user * 1.0,
        "speaker.user_long": user * (1 - short),
        "speaker.asked_assistant": user * float(query.about_assistant),
        "speaker.asked_user": user * float(query.about_user and not query.about_assistant),
        "wording.ends_asking": (tr & traits.ENDS_ASKING > 0) * 1.0,
        "wording.ends_asking_short": (tr & traits.ENDS_ASKING > 0) * short,
        "wording.only_asks": (tr & traits.ONLY_ASKS > 0) * 1.0,
        "wording.personal": np.log1p(index.rows["personal"][rows].astype(float)) * user,
        "wording.length": np.log1p(tl[0]) * user,
        "wording.length_short": np.log1p(tl[0]) * short,
        "wording.reply_length": np.log1p(tl[0]) * ~user,
        "wording.time": (tr & traits.TELLS_TIME > 0) * 1.0,
        "wording.time_asked": (tr & traits.TELLS_TIME > 0) * float(query.asks_when),
        "wording.number": (tr & traits.TELLS_NUMBER > 0) * 1.0,
        "wording.number_asked": (tr & traits.TELLS_NUMBER > 0) * float(query.asks_amount),
        "wording.code": (tr & traits.HAS_CODE > 0) * 1.0,
        "wording.part": (index.rows["part"][rows] > 0) * 1.0,
        "date.period": per,
        "date.period_short": per * short,
    }
    one = np.ones(C)
    top = math.log(len(index) + 21) + 0.7
    mass = held @ kw.worth / top
    rare = np.isin(kw.terms, list(query.identifiers)) & (kw.holders <= 3 + len(index) // 1000)
    g = {
        "coverage": held @ share,
        "window": (tc[:2] > 0).any(axis=0) @ share,
        "session": (sc > 0) @ share,
        "mass": np.log1p(mass),
        "phrase": np.log1p(pair @ kw.worth / top),
        "sentence": np.log1p(f["keywords.sentence"] * known.sum() * total / top),
        "rarest": (held * kw.worth).max(axis=1) / top,
        "any": held.any(axis=1) * 1.0,
        "unknown": one * (1 - known.sum()),
        "qmass": one * math.log1p(total / top),
        "size": one * math.log(len(index)),
        "length": np.log1p(length),
        "user": user * 1.0,
        "question": one * query.is_question,
        "refers": one * (query.about_user or query.about_assistant),
        "identifier": (held & rare).any(axis=1) * 1.0,
    }
    if m := found.meaning:
        tm = best_by_group(turn_of, m.scores, len(turns))
        sm = best_by_group(turns["session"], tm, threads.session_count)
        ta = tm[around]
        V = index.vectors.of(rows) - m.mean
        V /= np.linalg.norm(V, axis=1, keepdims=True) + 1e-9
        T = m.encoded.tokens / np.linalg.norm(m.encoded.tokens, axis=1, keepdims=True)
        tok = V @ (T - m.mean).T
        st = m.stress / m.stress.sum()
        lead = V[:5].mean(axis=0)
        f |= {
            "vectors.passage": m.scores[rows],
            "vectors.stressed": m.centred_cosines(rows, m.stressed),
            "vectors.stressed_short": m.centred_cosines(rows, m.stressed) * short,
            "vectors.centred": m.centred_cosines(rows, m.plain),
            "vectors.plain": m.plain_cosines(rows),
            "vectors.token_max": (tok * (m.stress > 0.5)).max(axis=1),
            "vectors.token_rel": ((tok - tok.mean(axis=0)) / (tok.std(axis=0) + 0.02)) @ st,
            "vectors.feedback": V @ lead,
            "context.session_vector": sm[session],
            "context.before_vector": ta[1],
            "context.before_vector_short": ta[1] * short,
            "context.question_vector_short": ta[1] * short * asking[before],
            "context.two_before_vector_short": ta[2] * short,
            "context.after_vector": ta[3],
            "context.after_vector_short": ta[3] * short,
            "context.two_after_vector_short": ta[4] * short,
        }
        g |= {
            "plain": f["vectors.plain"],
            "stressed": f["vectors.stressed"],
            "centred": f["vectors.centred"],
            "topic": one * float(m.plain @ m.mean),
            "before_vector": ta[1],
        }
    return f | {f"gate.{k}": v for k, v in g.items()}
