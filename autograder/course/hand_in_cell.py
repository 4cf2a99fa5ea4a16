"""The source of the handout's last cell. It runs on students' machines, with only IPython."""


def _hand_in(server: str, assignment: str, notebooks: list, large: list) -> None:
    import contextlib, getpass, io, json, os, re, time, uuid, zipfile
    from pathlib import Path
    from urllib import error, parse, request

    from IPython.display import HTML, display

    own = globals().get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME") or ""
    if len(notebooks) == 1 and own.endswith(".ipynb") and Path(Path(own).name).is_file():
        notebooks = [Path(own).name]
    paths = [path for path in map(Path, notebooks) if path.is_file()]
    if not paths:
        return print(f"{notebooks[0]} is not saved here. Download it, and upload it at {server}")
    minutes = int(time.time() - max(path.stat().st_mtime for path in paths)) // 60
    if minutes >= 2:
        print(f"Warning: last saved {minutes} minutes ago. Any change since then is left out.")

    # Each file that the notebook or its modules name goes with it, but for large given ones.
    for path in paths:
        text = path.read_text("utf-8", "replace") if path.suffix in (".ipynb", ".py") else ""
        modules = re.findall(r"(?:from|import) ([\w.]+)", text)
        names = {f"{module.replace('.', '/')}.py" for module in modules}
        for name in sorted(names.union(re.findall(r"[\w-][\w./-]*\.\w+", text)) - set(large)):
            is_own = os.path.isfile(name) and not re.search(r"/\.|\.ipynb$|\.zip$", name)
            paths += [Path(name)] if is_own and Path(name) not in paths else []
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in paths:
            archive.write(path)

    kept = Path.home() / ".autograder" / re.sub(r"\W", "-", server)
    token = os.environ.get("AUTOGRADER_TOKEN") or (kept.read_text() if kept.exists() else "")
    token = token or getpass.getpass(f"Paste a token from {server}/account : ").strip()
    mark = uuid.uuid4().hex
    head = f'--{mark}\r\nContent-Disposition: form-data; name="file"; filename="work.zip"\r\n\r\n'
    form = head.encode() + packed.getvalue() + f"\r\n--{mark}--\r\n".encode()

    def ask(path: str, data: "bytes | None" = None) -> dict:
        headers = {"Authorization": f"Bearer {token}"}
        headers["Content-Type"] = f"multipart/form-data; boundary={mark}"
        try:
            with request.urlopen(request.Request(server + path, data, headers), None, 120) as reply:
                return dict(json.load(reply))
        except error.HTTPError as refusal:
            with contextlib.suppress(ValueError):
                return dict(json.load(refusal), code=refusal.code)
            return {"problem": f"The server said {refusal}."}
        except (OSError, ValueError) as failure:
            return {"problem": f"There is no answer from {server} ({failure})."}

    address = f"/api/assignments/{parse.quote(assignment)}/attempts"
    attempt = ask(f"{address}?late=ask", form)
    if attempt.get("code") == 409:
        if input(f"{attempt['problem']} Type yes to hand it in: ").strip().lower() != "yes":
            return print("Not handed in.")
        attempt = ask(address, form)
    if attempt.get("code") == 401:
        kept.unlink(missing_ok=True)
    elif "AUTOGRADER_TOKEN" not in os.environ:
        with contextlib.suppress(OSError):
            kept.parent.mkdir(0o700, exist_ok=True)
            kept.write_text(token)
    if "problem" in attempt:
        return print(f"Not handed in. {attempt['problem']}")
    print(f"Handed in {', '.join(map(str, paths))}. Receipt: {attempt['id']}")
    while attempt.get("status") in ("queued", "grading"):
        started, attempt = time.time(), ask(f"/api/attempts/{parse.quote(attempt['id'])}?wait=20")
        time.sleep(1 if time.time() - started < 1 and "html" not in attempt else 0)
    display(HTML(attempt["html"]) if "html" in attempt else attempt["problem"])
