/** The requests of the Debug Adapter Protocol. Each gives the body of its response, or throws. */
import { positionOf, problem } from "../../core/diagnostic.ts";
import type { JsonObject } from "../../core/json.ts";
import { basename } from "../../core/path.ts";
import type { Frame } from "../../run/pause.ts";
import { type Arguments, param, type Parameters, readArguments } from "../arguments.ts";
import { LAUNCH, prepare } from "./launch.ts";
import { type Session, THREAD } from "./session.ts";
import { type Motion, MOTIONS } from "./stepper.ts";

type Body = object | void;
/** `then` is called once the response has been sent, since clients expect events to follow it. */
type Handler = (given: JsonObject, session: Session, then: (act: () => void) => void) => Body | Promise<Body>;

const TEXT = param.text("");
const COUNT = param.integer("", 0);
const OBJECT = param.object("");
const { optional, list } = param;

/** Editors add keys of their own, so those that are not asked for are passed over. */
function read<P extends Parameters>(parameters: P, given: JsonObject): Arguments<P> {
  return readArguments(
    parameters,
    Object.fromEntries(Object.entries(given).filter(([key]) => Object.hasOwn(parameters, key))),
  );
}

function framesOf({ stepper }: Session): Frame[] {
  if (stepper.frames) return stepper.frames;
  throw problem("not-stopped", "the run is not stopped");
}

/** Frames are numbered from 1, innermost first. */
function frameAt(session: Session, id: number = 1): Frame {
  const frame = framesOf(session)[id - 1];
  if (frame) return frame;
  throw problem("unknown-frame", `there is no frame ${id}`);
}

function moving(motion: Motion): Handler {
  return (_, session, then) => {
    framesOf(session);
    then(() => (session.variables.forget(), session.stepper.resume(motion)));
    return { allThreadsContinued: true };
  };
}

export const REQUESTS: Record<string, Handler> = {
  initialize(given, session, then) {
    session.first = { line: given.linesStartAt1 === false ? 0 : 1, column: given.columnsStartAt1 === false ? 0 : 1 };
    then(() => session.emit("initialized"));
    return {
      supportsConfigurationDoneRequest: true,
      supportsEvaluateForHovers: true,
      supportsConditionalBreakpoints: true,
      supportsHitConditionalBreakpoints: true,
      supportsLogPoints: true,
      supportsTerminateRequest: true,
      supportsClipboardContext: true,
      exceptionBreakpointFilters: [{ filter: "failed", label: "Failed steps", description: "Stop before cleanup" }],
    };
  },

  async launch(given, session, then) {
    if (session.launched) throw problem("bad-launch", "this session has been launched already");
    const launch = read(LAUNCH, given);
    session.launched = { launch, open: await prepare(launch) };
    if (given.noDebug === true) session.stepper.detach();
    then(() => session.startIfReady());
  },

  configurationDone(_, session, then) {
    session.isConfigured = true;
    then(() => session.startIfReady());
  },

  async setBreakpoints(given, { breakpoints, first }) {
    const { source, breakpoints: asked = [] } = read({ source: OBJECT, breakpoints: optional(list(OBJECT)) }, given);
    const keys = { line: COUNT, condition: optional(TEXT), hitCondition: optional(TEXT), logMessage: optional(TEXT) };
    const wanted = asked.map((one) => read(keys, one)).map((one) => ({ ...one, line: one.line + 1 - first.line }));
    const made = await breakpoints.set(read({ path: TEXT }, source).path, wanted);
    return {
      breakpoints: made.map(({ id, checkpoint, line, message }) => (
        { id, verified: checkpoint !== undefined, line: (checkpoint?.line ?? line) - 1 + first.line, message }
      )),
    };
  },

  setExceptionBreakpoints(given, session) {
    session.stopsOnFailure = read({ filters: list(TEXT) }, given).filters.includes("failed");
  },

  threads: () => ({ threads: [{ id: THREAD, name: "run" }] }),

  stackTrace(given, session) {
    const { startFrame = 0, levels } = read({ startFrame: optional(COUNT), levels: optional(COUNT) }, given);
    const stackFrames = framesOf(session).map(({ name, span }, index) => {
      const { file, line = 0, column = 0 } = span ? positionOf(span) : {} as Partial<ReturnType<typeof positionOf>>;
      const source = file &&
        { name: basename(file), path: Deno.build.os === "windows" ? file.replaceAll("/", "\\") : file };
      const { first } = session;
      return {
        id: index + 1,
        name,
        source,
        line: line && line - 1 + first.line,
        column: column && column - 1 + first.column,
      };
    });
    return {
      stackFrames: stackFrames.slice(startFrame, levels ? startFrame + levels : undefined),
      totalFrames: stackFrames.length,
    };
  },

  scopes: (given, session) => ({
    scopes: Object.entries(frameAt(session, read({ frameId: COUNT }, given).frameId).scopes()).flatMap((
      [name, value],
    ) => value === undefined ? [] : [{ name, variablesReference: session.variables.scope(value), expensive: false }]),
  }),

  variables(given, { variables }) {
    const keys = { variablesReference: COUNT, filter: optional(TEXT), start: optional(COUNT), count: optional(COUNT) };
    const { variablesReference, filter, start, count } = read(keys, given);
    return { variables: variables.partsOf(variablesReference, filter, start, count) };
  },

  evaluate(given, session) {
    const { expression, frameId, context } = read({
      expression: TEXT,
      frameId: optional(COUNT),
      context: optional(TEXT),
    }, given);
    const found = frameAt(session, frameId).evaluate(expression.trim());
    if (found === undefined) throw problem("no-value", `${expression} has no value here`);
    const { value, ...shown } = session.variables.show(found);
    return { ...shown, result: context === "clipboard" ? JSON.stringify(found, null, 2) : value };
  },

  ...Object.fromEntries(MOTIONS.map((motion) => [motion, moving(motion)])),
  pause: (_, { stepper }, then) => then(() => stepper.stop({ reason: "pause" })),
  terminate: (_, session, then) => then(() => void session.end()),
  disconnect: (_, session) => session.end(),
};
