// A synthetic tool, which stands for the app's own.
import { tool } from "ai";
import { z } from "zod";

export const tools = {
  weather: tool({
    inputSchema: z.object({ city: z.string() }),
    execute: async ({ city }) => {
      if (city !== "Oslo") throw new Error(`There is no forecast for ${city}.`);
      return { celsius: 4 };
    },
  }),
};
