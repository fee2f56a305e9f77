// A page on disk may start no worker, so the theme's search runs in the page itself.
if (location.protocol === "file:") {
  window.Worker = class extends EventTarget {
    constructor(address) {
      super();
      window.postMessage = data => this.dispatchEvent(new MessageEvent("message", { data }));
      const script = Object.assign(document.createElement("script"), { src: address });
      this.loaded = new Promise(resolve => script.addEventListener("load", resolve));
      document.head.append(script);
    }

    postMessage(data) {
      this.loaded.then(() => dispatchEvent(new MessageEvent("message", { data })));
    }
  };
}
