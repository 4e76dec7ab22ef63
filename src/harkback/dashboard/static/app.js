// The server draws every page. This script only spares reloads, so that scroll and focus stay in place.

const TYPING_PAUSE = 120;
const LOADING_PAUSE = 800;
const NOTICE_TIME = 5000;
const UNREACHABLE = "The dashboard has stopped or restarted. Open the link that harkback ui printed.";

const byId = (id) => document.getElementById(id);
const isTyping = () => document.activeElement.matches("textarea, select, input:not([type=checkbox])");
let searching, typingTimer, loadingTimer, noticeTimer;
let submitting = false;

/** The page and its address after any redirect, or nothing if it failed or was cancelled. */
async function load(address, options) {
  try {
    const response = await fetch(address, options);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok) return { page, address: response.url };
    const problem = page.getElementById("problem");
    showFailure(problem ? [...problem.children].map((part) => part.textContent).join(". ") : UNREACHABLE);
  } catch (error) {
    if (error.name !== "AbortError") showFailure(UNREACHABLE);
  }
}

function showFailure(text) {
  const failure = Object.assign(document.createElement("p"), { className: "failure", role: "alert" });
  failure.textContent = text;
  document.querySelector(".failure")?.remove();
  const sheet = document.querySelector(":popover-open"); // which would cover the notice
  if (sheet) return sheet.append(failure);
  byId("notice").replaceChildren(failure);
  hideNoticeLater();
}

function hideNoticeLater() {
  clearTimeout(noticeTimer);
  if (!byId("undo")) noticeTimer = setTimeout(() => byId("notice").replaceChildren(), NOTICE_TIME);
}

function replace(page, ...ids) {
  for (const id of ids) byId(id).replaceChildren(...page.getElementById(id).childNodes);
  document.dispatchEvent(new Event("replaced"));
}

/** Neither the token nor a used notice belongs in the history. */
function settleAt(address) {
  const url = new URL(address);
  for (const name of ["token", "notice", "add"]) url.searchParams.delete(name);
  history.replaceState(null, "", url);
  clearTimeout(loadingTimer);
  if (byId("loading")) loadingTimer = setTimeout(refresh, LOADING_PAUSE);
}

async function refresh() {
  const loaded = await load(location.href);
  if (!loaded) return;
  if (!isTyping()) {
    replace(loaded.page, "main");
  } else if (!loaded.page.getElementById("loading")) {
    byId("loading").remove();
    if (byId("filters")) search();
  }
  settleAt(location.href);
}

async function search() {
  searching?.abort();
  searching = new AbortController();
  const fields = [...new FormData(byId("filters"))].filter(([, value]) => value);
  const loaded = await load(`/memories?${new URLSearchParams(fields)}`, { signal: searching.signal });
  if (!loaded) return;
  replace(loaded.page, "results");
  settleAt(loaded.address);
}

async function submit(form, button) {
  const focused = document.activeElement.id;
  const body = new URLSearchParams(new FormData(form, button));
  submitting = true;
  const loaded = await load(form.action, { method: "POST", body });
  submitting = false;
  if (!loaded) return;
  const path = new URL(loaded.address).pathname;
  replace(loaded.page, "main", "notice", "switcher", "sections");
  document.title = loaded.page.title;
  if (path !== location.pathname) scrollTo(0, 0);
  if (path !== "/actions") settleAt(loaded.address); // a question has no address to come back to
  (byId(focused) ?? byId("undo") ?? byId("main")).focus({ preventScroll: true });
  hideNoticeLater();
}

function showSelection(form, changed) {
  const all = form.querySelector("[data-select-all]");
  const boxes = [...form.querySelectorAll("input[name=key]")];
  if (changed === all) for (const box of boxes) box.checked = all.checked;
  const selected = boxes.filter((box) => box.checked).length;
  all.checked = selected === boxes.length;
  all.indeterminate = selected > 0 && !all.checked;
  const count = form.querySelector("[data-count]");
  count.dataset.count ||= count.textContent;
  count.textContent = selected ? `${selected} selected` : count.dataset.count;
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.id === "filters") search();
  else if (!submitting) submit(event.target, event.submitter);
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.id === "filters") {
    clearTimeout(typingTimer);
    typingTimer = setTimeout(search, TYPING_PAUSE);
  } else if (target.form?.querySelector("[data-select-all]")) {
    showSelection(target.form, target);
  }
});

document.addEventListener("click", ({ target }) => {
  if (!target.closest("#switcher")) byId("switcher").open = false;
  if (target.closest("[data-dismiss]")) byId("notice").replaceChildren();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const modified = event.ctrlKey || event.metaKey;
  const sends = modified || (target.id === "prompt" && !event.shiftKey && !event.isComposing);
  if (key === "/" && !modified && !isTyping() && byId("search")) {
    event.preventDefault();
    byId("search").focus();
  } else if (key === "Enter" && target.matches("textarea") && sends) {
    event.preventDefault();
    target.form.querySelector(".primary").click();
  } else if (key === "Enter" && target.matches(".list [type=checkbox]")) {
    event.preventDefault(); // it would press the list's first button
  } else if (key === "Escape") {
    byId("switcher").open = false;
  }
});

settleAt(location.href);
hideNoticeLater();
document.querySelector("[data-open]")?.showPopover();
