import { useEffect, useRef, useState } from "preact/hooks";
import type { ServerCheckReport } from "../../grids/submit/check-report.js";
import type { SentGrid } from "../../grids/submit/sent-grid.js";
import type { Upload } from "../../grids/submit/uploads.js";
import { messageOf } from "../../shared/runtime/errors.js";
import { gridPath } from "../api/paths.js";
import { json, request } from "../api/request.js";
import { useAnswer } from "../api/use-answer.js";
import { go, gridAddress, useTitle } from "../shell/address.js";
import { useCell } from "../shell/cell.js";
import { useMayControl } from "../shell/session.js";
import { Action } from "../widgets/action.js";
import { Awaited, Card, Empty, Notice } from "../widgets/card.js";
import { plural } from "../widgets/quantities.js";
import { CheckSummary } from "./check-summary.js";
import { type Draft, drafts, filesOf, keepDraft, STARTER } from "./draft.js";
import { Editor } from "./editor.js";

const TYPING_PAUSE_MS = 300;

/** `from` names a grid whose file is to be edited. */
export function SubmitPage({ from = "" }: { from?: string | undefined }) {
  const title = from ? `Edit ${from}` : "New grid";
  useTitle(title);
  const mayControl = useMayControl();
  const source = useAnswer(from, async (signal) =>
    from ? (await request(gridPath(from, "source"), { signal })).text() : STARTER,
  );
  const kept = useCell(drafts).get(from);
  const draft = kept ?? (source.value === undefined ? undefined : { text: source.value, uploads: {} });
  return (
    <>
      <h1>{title}</h1>
      {!mayControl && (
        <Card>
          <Empty title="This token is read-only">Submitting a grid needs the control token.</Empty>
        </Card>
      )}
      {mayControl && !draft && (
        <Card>
          <Awaited answer={source} what="the grid file" />
        </Card>
      )}
      {mayControl && draft && <Desk from={from} draft={draft} changed={kept !== undefined} />}
    </>
  );
}

function Desk({ from, draft, changed }: { from: string; draft: Draft; changed: boolean }) {
  const sent: SentGrid = { text: draft.text, files: filesOf(draft) };
  const key = JSON.stringify(sent);
  const [typed, setTyped] = useState(key);
  useEffect(() => {
    const timer = setTimeout(() => setTyped(key), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [key]);
  const check = useAnswer(typed === key ? key : undefined, (signal) =>
    json<ServerCheckReport>("check", { body: sent, signal }),
  );
  // The last verdict stays in sight while the next is awaited.
  const last = useRef(check);
  if (check.value || check.error) last.current = check;
  const { value: report, error } = last.current;
  const marked = [...(error ?? "").matchAll(/^grid\.yaml, line (\d+)/gm)].map(([, line]) => Number(line));

  async function submit() {
    const { grid, change } = await json<{ grid: string; change: string }>("grids", { body: sent });
    go(gridAddress(grid));
    keepDraft(from, undefined);
    return `Submitted ${grid} (${change}).`;
  }
  const replaces = report?.replaces && report.grid !== from;
  const confirm = {
    title: `Replace ${report?.grid}?`,
    text: "A grid of this name exists. This file takes its place, and only what differs is computed.",
  };
  const tools = (
    <>
      {changed && (
        <button type="button" class="quiet" onClick={() => keepDraft(from, undefined)}>
          Discard changes
        </button>
      )}
      <FileButton
        label="Open a file"
        onFiles={async ([file]) => file && keepDraft(from, { ...draft, text: await file.text() })}
      />
    </>
  );
  return (
    <div class="columns">
      <Card title="Grid file" tools={tools} flush>
        <Editor text={draft.text} marked={marked} onText={(text) => keepDraft(from, { ...draft, text })} />
      </Card>
      <div class="stack">
        <Card title="Check" tools={last.current !== check && <span class="hint">Checking…</span>}>
          {error && <Notice tone="error">{error.replace(/^grid\.yaml, line/gm, "Line")}</Notice>}
          {report && <CheckSummary report={report} />}
          <Action
            class="primary"
            act={submit}
            disabled={!check.value}
            confirm={replaces ? confirm : undefined}
          >
            Submit{report && ` ${plural(report.points, "point")}`}
          </Action>
        </Card>
        <Attachments from={from} draft={draft} />
      </div>
    </div>
  );
}

function Attachments({ from, draft }: { from: string; draft: Draft }) {
  const [{ busy, error }, setProgress] = useState<{ busy?: string; error?: string }>({});
  const latest = useRef(draft);
  latest.current = draft;
  async function upload(files: File[]) {
    try {
      for (const file of files) {
        setProgress({ busy: file.name });
        const { sha256 } = await json<Upload>("uploads", { body: file });
        latest.current = { ...latest.current, uploads: { ...latest.current.uploads, [file.name]: sha256 } };
        keepDraft(from, latest.current);
      }
      setProgress({});
    } catch (error) {
      setProgress({ error: messageOf(error) });
    }
  }
  return (
    <Card title="Attached files" tools={<FileButton label="Attach" multiple onFiles={upload} />}>
      <p class="hint">Attach each line list, template or model atom that the grid file names.</p>
      {Object.keys(draft.uploads).map((name) => (
        <code key={name}>{name}</code>
      ))}
      {busy && <p role="status">Uploading {busy}…</p>}
      {error && <Notice tone="error">{error}</Notice>}
    </Card>
  );
}

function FileButton({
  label,
  multiple,
  onFiles,
}: {
  label: string;
  multiple?: boolean;
  onFiles(files: File[]): unknown;
}) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" onClick={() => input.current?.click()}>
        {label}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple={multiple}
        onChange={({ currentTarget }) => {
          onFiles([...(currentTarget.files ?? [])]);
          currentTarget.value = "";
        }}
      />
    </>
  );
}
