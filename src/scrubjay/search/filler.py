"""Prompts with no subject. They recur word for word, so they would match old sessions perfectly, and mean nothing."""

from collections.abc import Iterable
from itertools import product

from scrubjay.store.terms import query_terms

CHAT = """
absolutely agree agreed ah ahead alright amazing anyway awesome back bad brb brilliant bye carry cheers cool correct
definitely excellent exactly fine get give go good got great ha haha happy hello hey hi hm hmm huh idea k kk know later
let lgtm like lol look lot love lovely make maybe mean mind moment morning much nah neat never nevermind nice night nope
np nvm oh ok okay oops perfect pls plz problem proceed really right say sec second see seem sense sorry sound sure sweet
tell thank thanks think thx tomorrow ty ugh understood up wait want way welcome well wow wrong yeah yep yes yet yup
bien bueno dale genial gracias hola listo perfecto sigue si vale bitte danke genau gut hallo ja mach nein passt prima
super weiter accord bonjour ca continue merci non oui parfait salut vas va ага дальше давай ладно нет ок отлично понятно
привет продолжай спасибо хорошо 好的 谢谢 继续 你好 可以 没问题 是的 不对
ありがとう ありがとうございます はい いいえ 了解 続けて お願いします こんにちは
"""
WORK = """
add another anything apply branch break broken bug build change check clean code commit create diff done else error
everything explain fail failure file finish first fix format going happen help implement issue keep last left linter
lint new next nothing off open option out pass plan pr previous pull push quick read ready redo remaining request rerun
rest result resume retry revert review run ship show something start status step still stop stuff suite summarise
summarize summary task test thing time today try two undo update use warning work write
double faster function init main master readme refactor same simplify
arregla cambios corre ejecuta errores haz nuevo otra pruebas sube vez anderungen aus behebe fehler fuhre nochmal starte
corrige encore erreurs lance relance еще закоммить запусти запушь изменения исправь ошибки раз снова тесты
"""
UNSPACED_WORK = """
运行 执行 跑 测试 提交 推送 修复 错误 代码 修改 检查 构建 重试 再 一下 一遍 一次 请 帮我 并 吧
テスト 実行 コミット プッシュ ビルド エラー 修正 変更 確認 もう一度 を して ください
"""
CHAT_TERMS = frozenset(query_terms(CHAT))
# In a script without spaces, a term may also straddle two words.
JOINS = {first[-1] + second[0] for first, second in product(UNSPACED_WORK.split(), repeat=2)}
FILLER = CHAT_TERMS.union(query_terms(WORK + UNSPACED_WORK), JOINS)


def has_subject(terms: Iterable[str]) -> bool:
    return not all(term in FILLER or (term.isdigit() and len(term) < 3) for term in terms)


def is_chat(terms: Iterable[str]) -> bool:
    return CHAT_TERMS.issuperset(terms)
