
setUpPage();
drawCharts();

const pointList = byId("sweep") && new PointList(JSON.parse(byId("sweep").textContent));
setUpPrinting(pointList);
if (pointList) {
  pointList.follow();
  // Pictures above the panel move it as they load.
  addEventListener("load", () => pointList.follow());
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
