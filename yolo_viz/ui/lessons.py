"""Serves the pictures in lessons' texts."""

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response

from yolo_viz.lessons.course import served_course
from yolo_viz.lessons.prose import picture_file

# An SVG that is opened by itself must not run scripts as this site.
_PICTURE_HEADERS = {"Content-Security-Policy": "sandbox", "Cache-Control": "no-cache"}


def lesson_picture(request: Request) -> Response:
    """Only a picture that a served lesson names."""
    file, name = served_course().files.get(request.path_params["lesson"]), request.path_params["name"]
    path = file and name in file.pictures and picture_file(file.path.parent, name)
    if not path:
        return PlainTextResponse("That lesson has no such picture.", 404)
    return FileResponse(path, headers=_PICTURE_HEADERS)
