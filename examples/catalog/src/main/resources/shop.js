// Fills in the shopper's list. The page is whole without it, so a failure shows nothing.
const list = document.querySelector("aside[data-product]");
if (list) {
  fetch(`/me/viewed/${list.dataset.product}`, { method: "POST" }).then(async (response) => {
    if (response.ok) list.innerHTML = await response.text();
  });
}
