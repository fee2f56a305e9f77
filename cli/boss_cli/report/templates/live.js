// Loads the page again every few seconds, as a page on disk may not ask whether it has changed.
const place = {
  // Sections come and grow, so a place is counted from the top of the one that is being read.
  save() {
    const parts = [...document.querySelectorAll("header, section")];
    const part = parts.findLast(each => each.getBoundingClientRect().top <= 1);
    const open = all("details").map(([name, each]) => each.open && name);
    const across = Object.fromEntries(all(".wide").map(([name, each]) => [name, each.scrollLeft]));
    const top = part?.getBoundingClientRect().top;
    history.replaceState({ part: part?.id, top, open, across }, "");
  },
  restore({ part, top, open, across }) {
    for (const [name, each] of all("details")) each.open = open.includes(name);
    for (const [name, each] of all(".wide")) each.scrollLeft = across[name] ?? 0;
    const found = document.getElementById(part);
    if (found) scrollBy(0, found.getBoundingClientRect().top - top);
  },
};

function all(selector) {
  return [...document.querySelectorAll("section")].flatMap(section =>
    [...section.querySelectorAll(selector)].map((each, index) => [`${section.id} ${index}`, each]));
}

let touched = 0;
for (const event of ["scroll", "pointerdown", "keydown"]) {
  addEventListener(event, () => { touched = Date.now(); }, true);
}
addEventListener("load", () => history.state && place.restore(history.state));
setInterval(() => {
  const isInUse = Date.now() - touched < 2000 || !getSelection().isCollapsed;
  if (document.querySelector(".live") && !document.hidden && !isInUse) {
    place.save();
    history.scrollRestoration = "manual";
    location.reload();
  }
}, 5000);
