import type { Library } from '../types.js';
import { clientOf, rootFor, vendor, vendorCall } from './vendor-rows.js';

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
      advice: 'Use `new Ollama({ fetch })`, with a `fetch` that adds `AbortSignal.timeout(…)` to each request',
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

const genai = vendor({
  name: 'Gemini',
  docs: 'https://github.com/googleapis/js-genai',
  makers: '@google/genai.GoogleGenAI',
  deadline: { options: ['httpOptions.timeout', 'config.httpOptions.timeout'], signal: 'config.abortSignal' },
  local: 'getHistory',
  everything: { [`${rootFor('Gemini')}.chats.create`]: { configures: 0, returns: clientOf('Gemini') } },
});

export const aiServices: readonly Library[] = [ollama, generativeAi, genai];
