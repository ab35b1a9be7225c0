const figures = JSON.parse(document.getElementById("figures").textContent);

function styled(axis) {
  const title = { ...axis.title, standoff: 8 };
  const powers = axis.type === "log" ? { exponentformat: "power" } : { exponentformat: "e", minexponent: 5 };
  return { automargin: true, gridcolor: "#edf0f4", zeroline: false, fixedrange: narrow, ...powers, ...axis, title };
}

const narrow = matchMedia("(pointer: coarse)").matches; // a finger scrolls the page, and does not zoom a plot
document.querySelectorAll(".plot").forEach((element, position) => {
  const { data, layout } = figures[position];
  const look = {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#5b6474" },
    margin: { l: 8, r: 14, t: 8, b: 8, pad: 4 },
    showlegend: false,
    hovermode: "closest",
    hoverlabel: { namelength: -1 },
    xaxis: styled(layout.xaxis),
    yaxis: styled(layout.yaxis),
  };
  const config = { responsive: true, displaylogo: false, modeBarButtons: [["toImage", "resetScale2d"]] };
  Plotly.newPlot(element, data, { ...layout, ...look }, { ...config, displayModeBar: narrow ? false : "hover" });
});

document.querySelectorAll("[data-copy]").forEach((button) => {
  const name = button.textContent;
  button.addEventListener("click", async () => {
    const text = button.dataset.copy || button.closest(".text").querySelector("pre").textContent;
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = name), 1200);
    } catch {
      prompt("Copy this:", text);
    }
  });
});
