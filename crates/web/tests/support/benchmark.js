// What the benchmarks in the lab share.

/** Prints what `run` gives as a line of JSON, unless the program's argument is not part of `name`. */
export async function measure(name, run) {
  if (!name.includes(process.argv[2] ?? "")) return;
  const cleanups = [];
  try {
    const figures = await run({ after: (cleanup) => cleanups.push(cleanup), diagnostic: console.error });
    console.log(
      JSON.stringify({ name, ...figures }, (_, value) => (typeof value === "number" ? Math.round(value) : value)),
    );
  } finally {
    for (const cleanup of cleanups.reverse()) await cleanup();
  }
}

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
