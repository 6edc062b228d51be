"""What Weblate needs beyond LibreTranslate's protocol: its form's test, and its webhook."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import HTTPException
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from phraseloom.corpus.corrections import accepted
from phraseloom.corpus.folder import Written
from phraseloom.errors import UserError
from phraseloom.formats.plurals import source_for, usual_forms
from phraseloom.server.fields import Fields
from phraseloom.server.languages import Served
from phraseloom.text.languages import closeness
from phraseloom.translator import Translator

# An event has no state, but its name tells: a text that needs editing comes as "Marked for edit".
_APPROVED = "Translation approved"
_SAVED = ("Translation added", "Translation changed", "Suggestion accepted", _APPROVED)


def is_form_test(fields: Fields) -> bool:
    """Weblate installs a service only if it answers this. It reads nothing of the answer but its shape."""
    return [fields.values.get(name) for name in ("q", "source", "target")] == [["test"], "en", "de"]


def signer(secret: str) -> Webhook | None:
    try:
        return Webhook(secret) if secret else None
    except ValueError:
        raise UserError(
            "Weblate's secret must be in Base64. Make one with `openssl rand -base64 32`."
        ) from None


def verified(webhook: Webhook | None, body: bytes, headers: Mapping[str, str]) -> Fields:
    """The event, if it was signed with the secret in the last five minutes."""
    if not webhook:
        raise HTTPException(403, "This server takes no webhook. Start it with PHRASELOOM_WEBLATE_SECRET set.")
    try:
        event = webhook.verify(body, dict(headers))
    except (WebhookVerificationError, ValueError):
        raise HTTPException(403, "Invalid signature. Check the secret, and both machines' clocks.") from None
    return Fields(event if isinstance(event, dict) else {})


def _pairs(event: Fields, language: str) -> list[Written]:
    """A plural has the singular and the plural as its source, and a target for each form."""
    sources, targets = event.strings("source"), event.strings("target")
    context = event.text("context", "")  # Weblate 5.14 sends none
    if len(sources) < 2:
        return [Written(source, target, context) for source, target in zip(sources, targets, strict=False)]
    originals, forms = {"one": sources[0], "other": sources[-1]}, usual_forms(language, len(targets))
    return [
        Written(source_for(form, originals, language), target, context, form)
        for form, target in zip(forms, targets, strict=False)
    ]


def _learn(translator: Translator, pairs: Sequence[Written], is_approved: bool) -> int:
    """Our own suggestion, saved as it came, teaches nothing until a reviewer approves it."""
    if not is_approved:
        ours = translator.segments(pair.segment for pair in pairs)
        if all(one.text == pair.target for one, pair in zip(ours, pairs, strict=True)):
            return 0
    return len(translator.teach(pairs))


async def take_event(event: Fields, systems: Sequence[Served]) -> dict[str, Any]:
    """Weblate shows the answer in the add-on's log. Text in `de_CH` does not teach the system for `de`."""
    action, language = event.text("action", ""), event.text("translation", "")
    if action not in _SAVED:
        return {"learnt": 0, "reason": "this event is no finished translation"}
    able = [one for one in systems if closeness(one.target, language) > 1 and one.models.memory]
    if not able:
        return {"learnt": 0, "reason": f"no system learns {language:.40}"}
    written = [pair for pair in _pairs(event, language) if pair.target.strip()]
    served = max(able, key=lambda one: one.known_share(" ".join(event.strings("source")), "source"))
    try:
        pairs = [accepted(pair, language) for pair in written]
    except UserError as error:
        return {"learnt": 0, "reason": str(error)}
    count = await served.batcher.run(lambda: _learn(served.batcher.translator, pairs, action == _APPROVED))
    return {"learnt": count} | ({} if count else {"reason": "the system gives this translation already"})
