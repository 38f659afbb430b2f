// Draws each chart from the figure beside it, in the style sheet's colours, and again when those change.
(() => {
  function draw(holder) {
    const style = getComputedStyle(document.documentElement);
    const colour = (name) => style.getPropertyValue(name).trim();
    const figure = JSON.parse(holder.nextElementSibling.textContent, (key, value) =>
      /color$/.test(key) ? colour(value) : value,
    );
    const axis = { gridcolor: colour("--line"), zerolinecolor: colour("--edge"), automargin: true };
    const label = {
      text: holder.dataset.label, showarrow: false, xref: "paper", yref: "paper", x: 0.5, y: 0.5,
      opacity: 0.13, font: { size: 30 },
    };
    const layout = {
      ...figure.layout,
      xaxis: { ...axis, type: "date", showgrid: false, hoverformat: "%a %Y-%m-%d", ...figure.layout.xaxis },
      yaxis: { ...axis, side: "right", fixedrange: true, ticklabelstandoff: 6, ...figure.layout.yaxis },
      annotations: label.text ? [label] : [],
      font: { family: style.fontFamily, size: 12, color: colour("--muted") },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", font: { color: colour("--text") } },
      hoverlabel: {
        bgcolor: colour("--card"), bordercolor: colour("--edge"), font: { color: colour("--text") }, namelength: -1,
      },
      hovermode: "x unified",
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger has to scroll the page
      margin: { l: 4, r: 4, t: 8, b: 24 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
    };
    Plotly.react(holder, figure.data, layout, { displayModeBar: false, responsive: true });
  }

  const drawAll = () => document.querySelectorAll(".chart").forEach(draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  drawAll();
})();
