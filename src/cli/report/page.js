// The report's two extras: picking out an operator, and reading the time under the pointer.
"use strict";

function pickOperators(labels) {
  const marks = document.querySelectorAll("path[class*=op], rect[class*=op], i");
  const toggle = (index) => {
    const picked = labels[index].ariaPressed !== "true";
    labels.forEach((label, other) => (label.ariaPressed = picked && other === index));
    for (const { classList } of marks) {
      classList.toggle("dim", picked && !classList.contains(`op${index}`));
    }
  };
  labels.forEach((label, index) => {
    label.setAttribute("role", "button");
    label.ariaPressed = false;
    label.tabIndex = 0;
    label.addEventListener("click", () => toggle(index));
    label.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") {
        event.preventDefault();
        toggle(index);
      }
    });
  });
}

function followPointer(timeline) {
  const cursor = Object.assign(document.createElement("div"), { id: "cursor", hidden: true });
  timeline.append(cursor);
  timeline.addEventListener("pointerleave", () => (cursor.hidden = true));
  timeline.addEventListener("pointermove", (event) => {
    const ruler = timeline.querySelector(".ruler").getBoundingClientRect();
    const share = (event.clientX - ruler.left) / ruler.width;
    const seconds = share * timeline.dataset.seconds;
    const [value, unit] = seconds < 1 ? [seconds * 1000, "ms"] : [seconds, "s"];
    cursor.hidden = share < 0 || share > 1;
    cursor.style.left = `${event.clientX - timeline.getBoundingClientRect().left}px`;
    cursor.textContent = `${Number(value.toPrecision(4))} ${unit}`;
  });
}

const timeline = document.getElementById("timeline");
if (timeline) {
  pickOperators(timeline.querySelectorAll(".operator span:first-child"));
  followPointer(timeline);
  timeline.previousElementSibling.append(" Click an operator's name to pick it out.");
}
