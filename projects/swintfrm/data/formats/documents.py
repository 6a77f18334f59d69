"""Opens XML and JSON label files, so that a broken one gives a message that names it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lxml import etree

from mmship.errors import UserError
from swintfrm.data.labels import MAX_LABEL_FILE_BYTES, label_file_content


def xml_root(path: Path, kind: str, limit: int = MAX_LABEL_FILE_BYTES) -> etree._Element:
    """Read in the encoding that the file declares. Tags are in lower case, without their namespace."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(label_file_content(path, limit), parser)
    except etree.XMLSyntaxError as error:
        raise UserError(f"{path}: not a readable {kind} file: {error.msg}") from error
    for element in root.iter():
        if element.tag is etree.Entity:
            raise UserError(f"{path}: not a readable {kind} file: it uses the entity {element.text}")
        if not (tag := element.tag).islower() or "}" in tag:
            element.tag = etree.QName(tag).localname.lower()
    return root


@contextmanager
def json_document(path: Path, kind: str, limit: int = MAX_LABEL_FILE_BYTES) -> Iterator[Any]:
    """A missing key or a value of the wrong type in the block is reported as the file's fault."""
    try:
        yield json.loads(label_file_content(path, limit))
    except UserError:
        raise
    except KeyError as error:
        raise UserError(f"{path}: not a whole {kind} file: the key or id {error} is missing") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise UserError(f"{path}: not a readable {kind} file: {error}") from error
