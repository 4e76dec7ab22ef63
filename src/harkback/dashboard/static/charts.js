// Draws each <canvas data-chart> with Chart.js, in the page's own colours.

function drawCharts() {
  const page = getComputedStyle(document.body);
  const colour = (name) => page.getPropertyValue(`--${name}`).trim();
  Chart.defaults.color = colour("muted");
  Chart.defaults.font.family = page.fontFamily;
  Chart.defaults.font.size = 11;

  for (const canvas of document.querySelectorAll("canvas[data-chart]")) {
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, chartSettings(JSON.parse(canvas.dataset.chart), colour));
  }
}

function chartSettings({ kind, axis, labels, series, unit }, colour) {
  const isLine = kind === "lines" || kind === "areas";
  const stacked = kind === "stacked" || kind === "areas";
  const datasets = series.map((each, position) => {
    const solid = colour(each.colour);
    const pale = `${solid}44`;
    return {
      label: each.name,
      data: each.values,
      borderColor: solid,
      backgroundColor: ({ index }) => (kind === "areas" || each.faint[index] ? pale : solid),
      borderWidth: isLine ? 2 : 0,
      borderRadius: 3,
      maxBarThickness: 34,
      minBarLength: unit === "%" ? 2 : 0, // a rate of zero is not a missing one
      pointRadius: kind === "lines" ? 2.5 : 0,
      fill: kind === "areas" && (position ? "-1" : "origin"),
    };
  });
  const swatches = (chart) =>
    Chart.defaults.plugins.legend.labels
      .generateLabels(chart)
      .map((item) => ({ ...item, fillStyle: datasets[item.datasetIndex].borderColor, lineWidth: 0 }));
  const note = ({ datasetIndex, dataIndex }) =>
    ` ${series[datasetIndex].name}: ${series[datasetIndex].notes[dataIndex]}`;

  return {
    type: isLine ? "line" : "bar",
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: {
        legend: { display: series.length > 1, align: "end", labels: { boxWidth: 9, boxHeight: 9, generateLabels: swatches } },
        tooltip: { callbacks: { label: note } },
      },
      scales: {
        x: {
          stacked,
          title: { display: axis !== "Day", text: axis },
          grid: { display: false },
          border: { color: colour("edge") },
          ticks: { maxRotation: 0, autoSkipPadding: 16 },
        },
        y: {
          stacked,
          beginAtZero: true,
          suggestedMax: unit === "%" ? 20 : 1,
          grid: { color: colour("line"), drawTicks: false },
          border: { display: false },
          ticks: { maxTicksLimit: 6, padding: 8, precision: 0, callback: (value) => value.toLocaleString("en") + unit },
        },
      },
    },
  };
}

drawCharts();
document.addEventListener("replaced", drawCharts);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
