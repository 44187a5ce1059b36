title: Finer grids
steps:
  - scene: two-in-one-cell
    change: { loss: v1-paper, grid: 3 }
    maps: [response]
    text: On this {{ scene.grid }}×{{ scene.grid }} grid the loss keeps {{ maps.response.sum() }} of the objects.
    question: Would a grid of 14 keep both?
    choices:
      "Yes": under(grid=14).box[1].kept
      "No": not under(grid=14).box[1].kept
  - maps: [response, I]
    text: Only the centres count.
    task: Move a box until both are kept.
    check: box[0].kept and box[1].kept
    after: The total is now {{ total }}.
