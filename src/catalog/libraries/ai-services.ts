import type { Deadline, Library } from '../types.js';
import { vendor, vendorCall } from './vendors.js';

const OLLAMA_CALLS =
  'chat,generate,embed,embeddings,create,pull,push,delete,copy,list,show,ps,version,webSearch,webFetch';

const ollama: Library = {
  name: 'Ollama',
  docs: 'https://github.com/ollama/ollama-js#custom-client',
  modules: { 'ollama/browser': 'ollama' },
  api: {
    'ollama.Ollama': { configures: 0 },
    // The default export is a client too.
    [`ollama{,.Ollama()}.{${OLLAMA_CALLS}}`]: vendorCall('Ollama', {
      ofDriver: ['fetch'],
      clientStops: ['abort'],
      advice: 'Give the client a `fetch` that adds a timeout signal',
    }),
  },
};

const voyage: Library = {
  name: 'Voyage AI',
  docs: 'https://github.com/voyage-ai/typescript-sdk#timeouts',
  api: {
    'voyageai.VoyageAIClient().{embed,rerank,multimodalEmbed,contextualizedEmbed}': vendorCall('Voyage AI', {
      signal: 'abortSignal',
      defaultMs: 60_000,
    }),
  },
};

const GOOGLE = '@google/generative-ai';
const MODEL = `${GOOGLE}.GenerativeModel()`;
const MODEL_CALLS = 'generateContent,generateContentStream,countTokens,embedContent,batchEmbedContents';

const generativeAi: Library = {
  name: GOOGLE,
  docs: 'https://github.com/google-gemini/deprecated-generative-ai-js',
  api: {
    [`${GOOGLE}.GoogleGenerativeAI().getGenerativeModel`]: { configures: 1, returns: MODEL },
    [`${GOOGLE}.GoogleGenerativeAI().getGenerativeModelFromCachedContent`]: { configures: 2, returns: MODEL },
    [`${GOOGLE}.GenerativeModel`]: { configures: 2 },
    [`${MODEL}.startChat`]: { returns: `${GOOGLE}.ChatSession()` },
    [`{${MODEL}.{${MODEL_CALLS}},${GOOGLE}.ChatSession().sendMessage{,Stream}}`]: vendorCall('Gemini', {
      options: ['timeout'],
      signal: 'signal',
    }),
  },
};

const cohere: Deadline = { signal: 'abortSignal', defaultMs: 300_000 };
const mistral: Deadline = { options: ['timeoutMs'], defaultMs: 300_000 };

export const aiServices: readonly Library[] = [
  ollama,
  voyage,
  generativeAi,
  vendor('Cohere', 'https://github.com/cohere-ai/cohere-typescript', 'cohere-ai.CohereClient{,V2}', cohere, 'value'),
  vendor('Mistral', 'https://github.com/mistralai/client-ts', '@mistralai/mistralai.Mistral', mistral, 'value'),
];
