// For each client, a call that sends a request, and calls that send none.
import { testSamples, tool } from '../support/python.js';

const CLIENTS: Record<string, [setUp: string, sends: string, ...local: string[]]> = {
  boto3: [
    'import boto3\nc = boto3.client("s3")',
    'c.list_buckets()',
    'c.generate_presigned_url("a")',
    'c.get_paginator("a")',
  ],
  SQLAlchemy: [
    'from sqlalchemy.orm import sessionmaker\nc = sessionmaker()()',
    'c.query(int).filter(1).order_by(2).all()',
    'c.add(1)',
    'c.query(int).limit(1)',
  ],
  Redis: [
    'import redis\nc = redis.from_url("")',
    'c.pipeline().execute()',
    'c.pipeline().set("a", 1)',
    'c.register_script("")',
  ],
  OpenAI: [
    'import openai\nc = openai.OpenAI()',
    'c.chat.completions.create().model_dump()',
    'c.with_options(timeout=5)',
    'asyncio.create_task(openai.AsyncOpenAI().responses.create())',
  ],
  'Google APIs': [
    'from googleapiclient.discovery import build\nc = build("drive", "v3")',
    'c.files().list().execute()',
    'c.files().list()',
  ],
  Gemini: [
    'from google import genai\nc = genai.Client()',
    'c.models.generate_content()',
    'c.chats.create()',
    'asyncio.create_task(c.aio.models.generate_content())',
  ],
  PyGithub: [
    'import github\nc = github.Github().get_repo("a/b")',
    'c.create_issue("a")',
    'c.name.lower()',
    'c.updated_at.isoformat()',
  ],
  Docker: ['import docker\nc = docker.from_env().containers.list()[0]', 'c.restart()', 'c.attrs.get("Id")'],
  'Azure DevOps': [
    'from azure.devops.connection import Connection\nc = Connection().clients.get_core_client()',
    'c.get_projects()[0].fields.get("a")',
  ],
  Kubernetes: [
    'from kubernetes import dynamic\nc = dynamic.DynamicClient(None).resources.get(kind="Pod")',
    'c.get().to_dict()',
  ],
  Supabase: [
    'import supabase\nc = supabase.create_client("", "")',
    'c.table("a").select("*").execute()',
    'c.table("a").select("*")',
  ],
  gspread: ['import gspread\nc = gspread.service_account().open("a").sheet1', 'c.append_row([1])', 'c.title.strip()'],
  Twilio: ['from twilio.rest import Client\nc = Client()', 'c.messages("a").fetch()', 'c.messages("a")'],
  Chroma: ['import chromadb\nc = chromadb.HttpClient().get_collection("a")', 'c.get().get("ids")'],
  Ollama: ['import ollama', 'ollama.chat()', 'ollama.Client()'],
  Tavily: ['import tavily\nc = tavily.TavilyClient()', 'c.search("a").get("results")'],
  Salesforce: [
    'from simple_salesforce import Salesforce\nc = Salesforce()',
    'c.Contact.get("a")',
    'c.parse_api_usage("a")',
  ],
  'yt-dlp': ['import yt_dlp\nc = yt_dlp.YoutubeDL()', 'c.extract_info("a")', 'c.prepare_filename({})'],
  'YouTube transcripts': [
    'from youtube_transcript_api import YouTubeTranscriptApi\nc = YouTubeTranscriptApi().list("a")',
    'c.find_transcript(["en"]).fetch()',
    'c.find_transcript(["en"])',
  ],
  Selenium: [
    'from selenium import webdriver\nc = webdriver.Chrome()\nlink = c.find_element("id", "a")',
    'link.click()',
    'c.title.lower()',
    'link.text.strip()',
  ],
  IMAP: ['import imaplib, smtplib\nc = imaplib.IMAP4_SSL("mail")', 'c.search(None, "ALL")', 'smtplib.SMTP()'],
  'XML-RPC': ['from xmlrpc.client import ServerProxy\nc = ServerProxy("")', 'c.notes.list()', 'ServerProxy("")'],
  sockets: ['import socket\nc = socket.create_connection(("whois", 43))', 'c.recv(100)', 'c.settimeout(5)'],
};

testSamples(
  'no-blocking-call',
  Object.fromEntries(
    Object.entries(CLIENTS).map(([name, [setUp, sends, ...local]]) => [
      name,
      tool('', [`${sends}  # ! network`, ...local].join('\n'), setUp),
    ]),
  ),
);
