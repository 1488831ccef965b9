// Back and Forward show the page that the browser had, without asking whether it has changed.
addEventListener("pageshow", (event) => {
  if (event.persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward") {
    location.reload();
  }
});

// A form that was refused is not sent again by a reload, or by coming back to it.
const form = document.querySelector("[data-form]");
if (form) history.replaceState(null, "", form.dataset.form);

// Fills in the shopper's list. The page is whole without it, so a failure shows nothing.
const list = document.querySelector("aside[data-product]");
if (list) {
  fetch(`/me/viewed/${list.dataset.product}`, { method: "POST" }).then(async (response) => {
    if (response.ok) list.innerHTML = await response.text();
  });
}
