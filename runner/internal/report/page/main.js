
setUpPage();
drawCharts();

const pointList = byId("sweep") && new PointList(JSON.parse(byId("sweep").textContent));
setUpPrinting(pointList);
if (pointList) {
  pointList.follow();
  // Pictures above the panel move it as they load, so it is brought into view again. That must not happen once the
  // reader has begun, or it would take a link from under the pointer.
  let readerHasBegun = false;
  for (const action of ["pointerdown", "keydown", "wheel"]) {
    addEventListener(action, () => (readerHasBegun = true), { once: true, passive: true });
  }
  addEventListener("load", () => {
    if (!readerHasBegun) pointList.scrollToChoice();
  });
  // Going to a section leaves the address alone, since that holds the reader's choice of points.
  for (const link of document.querySelectorAll("nav a")) {
    link.onclick = (event) => {
      event.preventDefault();
      event.stopPropagation();
      const section = byId(link.hash.slice(1));
      section.tabIndex = -1;
      section.focus({ preventScroll: true });
      section.scrollIntoView();
    };
  }
}
