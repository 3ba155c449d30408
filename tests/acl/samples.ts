/** A suite of one scenario. Each line of `steps` is a step without its id. */
export function suiteOf(steps, head = 'surface = "web"') {
  const lines = steps.trim().split("\n").map((line, at) => line.trim().replace(/^\w+(?= \{)/, `$& "s${at + 1}"`));
  return `suite "zoo" {\nscenario "feed" {\n${head}\n${lines.join("\n")}\n}\n}\n`;
}

export const EVERY_STEP = `
  navigate { url = "http://app.test/" }
  snapshot {}
  click { target = role("button", "Go") }
  hover { target = text("Go", true) }
  focus { target = testid("a") }
  double_click { target = label("A") }
  context_click { target = placeholder("A") }
  check { target = ref("@e1") }
  uncheck { target = automation_id("a") }
  fill { target = visual_point("@v1", 1, 2) value = "" }
  type { target = css("a") value = "x" }
  insert_text { value = "x" }
  select { target = css("a") values = ["a", "b"] }
  drag { source = css("a") target = text("b") }
  press { key = "Enter" }
  wheel { delta_y = -1 modifiers = ["alt"] target = css("a") }
  viewport { width = 1 height = 2 scale = 3 }
  wait { load = "networkidle" }
  wait { text = "a" }
  wait { visible = css("a") }
  expect { text = "a" }
  expect { in_viewport = css("a") }
  expect { focus_outside = css("a") }
  expect { target = css("a") value = "a" }
  expect { target = css("a") selected_values = ["a"] }
  expect { target = css("a") rendered_texts = [] }
  expect { target = css("a") visible_count = 0 }
  expect { target = css("a") viewport_coverage_at_most = 0 }
  expect { target = css("a") relative_to = css("b") layout = "above" }
  screenshot { path = "a.png" }
  tab { operation = "new" label = "a" }
  tab { operation = "close" }
  frame { target = main() }
  frame { target = ref("@e2") }
  frame { target = testid("a") }
  dialog { operation = "accept" text = "a" }
  upload { target = css("a") paths = ["a"] }
  download { target = css("a") path = "a" }
  network_route { pattern = "*" abort = true }
  network_route { pattern = "*" body = "" }
  network_unroute {}
  har { operation = "start" }
  trace { operation = "stop" path = "a" }
  video { operation = "start" path = "a" }
  accessibility { path = "a" }
  console { path = "a" clear = true }
  page_errors { path = "a" }
  verify_contract { contract = "c.acl" variant = "wide" state = "ready" }
  terminal_paste { text = "a" }
  terminal_resize { columns = 1 rows = 1 }
  terminal_recording { path = "a" }`;
