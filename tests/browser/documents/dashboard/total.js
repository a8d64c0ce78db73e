export const total = (numbers) =>
  new Promise((resolve) => {
    const worker = new Worker("worker.js");
    worker.onmessage = ({ data }) => resolve(data);
    worker.postMessage(numbers);
  });
