"""The routes for saved samples, which only the server's owner may call."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Self

from fastapi import Depends, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from inkwise.app.routes import openapi
from inkwise.app.routes.handling import owner_router
from inkwise.app.routes.inputs import one_input
from inkwise.app.serving.service import Service
from inkwise.app.studio.samples import LABEL, SampleStore, label_of
from inkwise.model.digits.preparation import crop_writing, normalise
from inkwise.model.errors import BadInput
from inkwise.model.explain.encoding import data_url
from inkwise.model.ink import Ink
from inkwise.model.normaliser import Normaliser

router = owner_router()


def _store(request: Request) -> SampleStore:
    return SampleStore(request.app.state.service.settings)


Store = Annotated[SampleStore, Depends(_store)]
Label = Annotated[str, Query(pattern=LABEL, description="A digit, a whole number, or `none`")]


class SavedSample(BaseModel):
    id: str
    label: str
    thumbnail: str | None = Field(description="What a network sees of it, as a PNG data URL")

    @classmethod
    def of(cls, file: Path) -> Self:
        try:
            image = normalise(Ink.from_file(file), Normaliser())
        except BadInput:  # The folder is the user's, and may hold anything.
            image = None
        thumbnail = None if image is None else data_url(image)
        return cls(id=file.stem, label=label_of(file), thumbnail=thumbnail)


class NewSample(SavedSample):
    replaced: str | None = Field(None, description="The label that this picture had before")


class SampleList(BaseModel):
    counts: dict[str, int]
    samples: list[SavedSample] = Field(description="Newest first")


@router.get("/samples")
def list_samples(
    store: Store,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=0, le=200)] = 60,
) -> SampleList:
    files = store.files()
    shown = [SavedSample.of(file) for file in files[offset : offset + limit]]
    return SampleList(counts=Counter(map(label_of, files)), samples=shown)


@router.post(
    "/samples",
    status_code=201,
    response_model_exclude_unset=True,
    openapi_extra={"requestBody": openapi.takes(openapi.ONE_INPUT)["requestBody"]},
)
async def save_sample(
    request: Request, store: Store, label: Label, replace: bool = False
) -> NewSample:
    """Keep a picture with its right label. Nothing else ever stores one.

    With `replace`, a picture that is stored already gets the new label, and is not stored again.
    """
    service: Service = request.app.state.service
    source = await one_input(request, service.settings)

    def save(ink: Ink) -> NewSample:
        if crop_writing(ink) is None:
            raise BadInput("The picture is blank, and would teach nothing. Draw something first.")
        if replace and (copy := store.find_copy(ink)):
            sample = NewSample.of(store.relabel(copy.stem, label))
            return sample.model_copy(update={"replaced": label_of(copy)})
        return NewSample.of(store.add(ink, label))

    return await service.with_ink_on_thread(source, save)


ZIP: dict[int | str, dict[str, Any]] = {200: {"content": {"application/zip": {}}}}


@router.get("/samples.zip", responses=ZIP)
def download_samples(store: Store) -> Response:
    """Download all samples, as a zip that `--data` reads."""
    headers = {"Content-Disposition": 'attachment; filename="inkwise-samples.zip"'}
    return StreamingResponse(store.zipped(), headers=headers, media_type="application/zip")


@router.patch("/samples/{name}")
def relabel_sample(store: Store, name: str, label: Label) -> SavedSample:
    return SavedSample.of(store.relabel(name, label))


@router.delete("/samples/{name}", status_code=204)
def delete_sample(store: Store, name: str) -> None:
    store.delete(name)
