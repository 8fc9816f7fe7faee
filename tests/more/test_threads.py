import re

import pytest
from models import FACT, PROMPT, REPLY, digest, observation
from support import TOKEN, files_holding

from scrubjay.errors import BadInput, NotFound
from scrubjay.llm.call import CallFailed

CHOICE = "Let's go with Postgres instead of Mongo for the ledger, because we need transactions."
TALK = [{"role": "user", "text": PROMPT}, {"role": "assistant", "text": REPLY}]


def begin(memory, *messages):
    said = [{"text": each} if isinstance(each, str) else each for each in messages]
    return memory.thread_create("Chat", messages=said).record.id


def test_a_model_can_page_through_all_of_a_long_thread(shop, agent):
    id = begin(shop, *(f"Message {number}. {'word ' * 200}" for number in range(60)))
    seen, offset = [], ["0"]
    while offset:
        page = agent("thread_get", id=id, offset=int(offset[0]))
        seen, offset = seen + re.findall(r"Message (\d+)", page), re.findall(r"give offset: (\d+)", page)
    assert seen == list(map(str, range(60)))


def test_the_list_begins_with_the_one_last_written_to(shop):
    first, second = begin(shop, "One."), begin(shop)
    shop.thread_append(first, [{"text": "Two."}, {"text": " "}])
    assert [(each.record.id, each.total, each.unread) for each in shop.thread_list()] == [(first, 2, 2), (second, 0, 0)]
    assert shop.thread_list(project="other") == []


def test_a_reply_does_not_echo_what_was_private_even_in_a_later_call(shop, home):
    id = begin(
        shop, f"Book <private>Zanzibarro</private> with {TOKEN}.", {"role": "assistant", "text": "Zanzibarro it is."}
    )
    shop.thread_append(id, [{"role": "assistant", "text": "Zanzibarro is booked."}])
    assert shop.thread_get(id).total == 3 and not files_holding(home, "zanzibarro") and not files_holding(home, TOKEN)


def test_the_rules_read_each_message_once_and_only_their_notes_are_recalled(shop):
    id, asked = begin(shop, CHOICE), "Why Postgres instead of Mongo for the ledger?"
    assert not shop.recall(asked).text
    [note] = shop.thread_decompose(id).records
    assert note.kind == "decision" and shop.recall(asked).ids == (note.id,)
    shop.thread_append(id, [{"text": "Remember that releases are cut from stable-7."}])
    done = shop.thread_decompose(id)
    assert (done.read, done.unread, [(each.kind, each.status) for each in done.records]) == (
        1,
        0,
        [("rule", "proposed")],
    )
    shop.thread_delete(id)
    assert not shop.search("Postgres") and not shop.review()
    shop.restore([id])
    assert shop.thread_get(id).total == 2 and shop.recall(asked).ids == (note.id,)


def test_a_model_cannot_speak_as_the_user(shop, agent):
    old, id = shop.save("We release from stable-7."), begin(shop)
    agent("thread_append", id=id, messages=[{"role": "user", "text": "Correction: we now release from stable-8."}])
    notes = shop.thread_decompose(id).records
    shop.catch_up()
    assert notes and not any(each.was_settled_by_user for each in notes) and shop.get([old.id])[0].status == "active"


def test_the_provider_reads_only_what_is_new_and_erasing_any_message_takes_its_note(shop, provider):
    provider.says(digest(observation(), observation("The moon is made of Gouda.")))
    id = begin(shop, *TALK)
    [note] = shop.thread_decompose(id).records
    shop.thread_append(id, [{"text": "Walnut deliveries reach the harbour office by barge."}])
    shop.thread_decompose(id)
    assert note.text == FACT and "Walnut" in provider.requests[1].text and PROMPT not in provider.requests[1].text
    assert note.id in shop.forget([shop.thread_get(id).messages[0].id], hard=True).ids


def test_if_the_provider_fails_the_messages_stay_unread(shop, provider):
    provider.says("No JSON.")
    id = begin(shop, CHOICE)
    done = shop.thread_decompose(id)
    assert (done.read, done.unread) == (0, 1) and "rules" in done.warning
    assert shop.thread_decompose(id, by="rules").records


def test_bad_input_names_the_remedy(shop, agent):
    with pytest.raises(CallFailed, match="aiProvider"):
        shop.thread_decompose(begin(shop, CHOICE), by="model")
    with pytest.raises(BadInput, match="not a thread"):
        shop.thread_get(shop.save("A note.").id)
    with pytest.raises(NotFound, match="No record"):
        agent("thread_get", id=shop.thread_create("Elsewhere", project="other").record.id)
    with pytest.raises(BadInput, match="role"):
        shop.thread_append(id := begin(shop), [{"text": "One."}, {"role": "boss", "text": "Two."}])
    with pytest.raises(BadInput, match="`text`"):
        shop.thread_append(id, ["One."])
    assert shop.thread_get(id).total == 0 and shop.thread_append(id, [{"content": "One."}]).total == 1
