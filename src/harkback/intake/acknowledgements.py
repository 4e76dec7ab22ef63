"""Turns that only keep a conversation going. Length is no guide: "Use Go" and "8443" are facts."""

import re

MAX_LENGTH = 80

_PHRASES = """
    ok, okay, k, kk, yes, yeah, yep, yup, y, no, nope, nah, n, sure, sure thing, right, alright,
    all right, fine, good, great, nice, cool, perfect, excellent, awesome, exactly, correct, agreed,
    indeed, absolutely, certainly, of course, understood, noted, duly noted, acknowledged, ack,
    roger, roger that, got it, gotcha, i see, i understand, will do, on it, done, all done, all set,
    all good, makes sense, that makes sense, sounds good, sounds great, looks good, looks great,
    looks good to me, lgtm, that works, works for me, good to know, thats right, thats fine,
    thats great, thats it, thats all, good job, great job, nice work, well done, thanks, thank you,
    thx, ty, cheers, many thanks, thanks a lot, thanks so much, thanks again, thank you so much,
    thank you very much, much appreciated, no problem, no worries, youre welcome, you are welcome,
    my pleasure, happy to help, glad to help, anytime, please, please do, do it, do that, go ahead,
    go on, go for it, lets do it, lets go, continue, proceed, carry on, keep going, next, try again,
    ill remember that, i will remember that, ill keep that in mind, i will keep that in mind,
    never mind, hi, hello, hey, bye, goodbye, oh, ah, hm, hmm, wow, lol, haha, sorry, oops, ja,
    nein, danke, oui, non, merci, daccord, sí, vale, gracias, sim, obrigado, obrigada, grazie, да,
    нет, спасибо, хорошо, 好, 好的,
    是的, 谢谢, 收到, 明白了, 继续, はい, 了解, 了解しました, ありがとう, ありがとうございます, 네, 감사합니다
"""
# Longest first, so that the first phrase that fits is the right one and nothing is tried twice.
_ONLY_PHRASES = re.compile(
    "(?:(?:{}) )*+".format("|".join(sorted(map(str.strip, _PHRASES.split(",")), key=len, reverse=True)))
)


def is_acknowledgement(text: str) -> bool:
    """Nothing but such phrases, punctuation and emoji."""
    if len(text) > MAX_LENGTH:
        return False
    words = re.findall(r"\w+", re.sub(r"['’]|^\+1$", "", text.lower()))
    return bool(_ONLY_PHRASES.fullmatch("".join(f"{word} " for word in words)))
